// Run once by the build: writes the published JSON Schemas.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { frontmatterSchema } from '../language/states/prompt-state.js';
import { manifestSchema } from '../workflow/manifest/schema.js';
import { Asking } from './views/schemas/asking.js';

const SCHEMAS: [name: string, title: string, schema: z.ZodMiniType][] = [
  ['manifest', 'A ray workflow.yaml', manifestSchema],
  ['frontmatter', 'The frontmatter of a ray prompt state', frontmatterSchema],
  ['asking', 'What ray prints when it exits 2', Asking],
];

const folder: string = join(import.meta.dirname, 'schemas');
mkdirSync(folder, { recursive: true });
for (const [name, title, schema] of SCHEMAS) {
  // The input side leaves objects open, so that fields added later do not break a reader that validates.
  const json = { title, ...z.toJSONSchema(schema, { io: 'input' }) };
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(json, undefined, 2)}\n`);
}
