// Run once by the build: writes the published JSON Schemas.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { frontmatterSchema } from '../language/states/prompt-state.js';
import { manifestSchema } from '../workflow/manifest/schema.js';
import type { AskView } from './views/asks.js';
import type { Asking } from './views/report.js';

const texts: z.ZodMiniType<string[]> = z.array(z.string());

const ask: z.ZodMiniType<AskView> = z.object({
  ask_id: z.string(),
  agent_id: z.string(),
  prompt: z.string(),
  options: z.optional(texts),
  schema: z.optional(z.unknown()),
  timeout_at: z.optional(z.iso.datetime()),
  files: z.optional(z.array(z.object({ name: z.string(), path: z.string(), size: z.int(), sha256: z.string() }))),
  uploads: z.optional(
    z.union([
      z.object({ mode: z.literal('slot'), slots: z.array(z.object({ name: z.string(), mime: texts })) }),
      z.object({
        mode: z.literal('bucket'),
        max_count: z.int(),
        max_size_per_file: z.int(),
        max_total_size: z.int(),
        mime: texts,
      }),
    ]),
  ),
});

const asking: z.ZodMiniType<Asking> = z.object({
  status: z.literal('asking'),
  run_id: z.string(),
  workflow: z.string(),
  asking: ask,
  pending_count: z.int(),
  resume: z.string(),
  pending: z.optional(z.array(ask)),
  error: z.optional(z.string()),
  warning: z.optional(z.string()),
  failed: z.optional(
    z.array(
      z.object({ agent_id: z.string(), state: z.string(), error: z.object({ code: z.string(), message: z.string() }) }),
    ),
  ),
});

const SCHEMAS: [name: string, title: string, schema: z.ZodMiniType][] = [
  ['manifest', 'A ray workflow.yaml', manifestSchema],
  ['frontmatter', 'The frontmatter of a ray prompt state', frontmatterSchema],
  ['asking', 'What ray prints when it exits 2', asking],
];

const folder: string = join(import.meta.dirname, 'schemas');
mkdirSync(folder, { recursive: true });
for (const [name, title, schema] of SCHEMAS) {
  // The input side leaves objects open, so that fields added later do not break a reader that validates.
  const json = { title, ...z.toJSONSchema(schema, { io: 'input' }) };
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(json, undefined, 2)}\n`);
}
