// A routine's tool.mjs. To load one is to run its code, so callers see to it that the user has asked for that.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { clip } from '../../base/clip.js';
import { writeWhole } from '../../base/files.js';
import { isMapping } from '../../language/yaml/yaml.js';
import { type LibrarySkill, TOOL_FILE } from '../format/skill.js';
import { readRecord } from '../library/records.js';
import { factsAt } from './facts.js';
import { readKept, writeKept } from './records.js';
import { readExports, type ToolExports } from './tool-exports.js';
import { runToolProcess, type ToolHost } from './tool-process.js';
import type { ToolReply } from './tool-protocol.js';

export interface Fetched {
  data?: unknown;
  /** Why there is no data. */
  missing?: string;
  requiresData: boolean;
  /** Saves the tool's state and what it remembered. Call it once the data is safe, so that none is skipped unseen. */
  keep(): void;
}

type Memory = { state: Record<string, unknown>; seen: string[] };

const MEMORY_FILE = 'tool-memory.json';
const EXPORTS_FILE = 'tool-exports.json';
const MAX_SEEN = 10_000;

const anyRecord: z.ZodMiniType<Record<string, unknown>> = z.record(z.string(), z.unknown());
const memorySchema: z.ZodMiniType<Memory> = z.object({ state: anyRecord, seen: z.array(z.string()) });
const exportsSchema: z.ZodMiniType<{ sha256: string; exports: Record<string, unknown> }> = z.object({
  version: z.literal(1),
  sha256: z.string(),
  exports: anyRecord,
});

export async function callTool(
  skill: LibrarySkill,
  host: ToolHost,
  input: Record<string, unknown> = {},
): Promise<Fetched> {
  const file = join(skill.dataDir, MEMORY_FILE);
  const recall = (): Memory => readKept(file, memorySchema) ?? { state: {}, seen: [] };
  const { settings } = host;
  const now = host.now();
  const ctx = { now: new Date(now).toISOString(), timeZone: settings.timeZone, ...factsAt(now, settings) };
  const call = { ...recall(), ctx, input, config: skill.frontmatter, searxngUrl: settings.searxngUrl };
  const { data, error, state, remembered = [], exports } = await run(skill, host, call);
  const missing = error === undefined ? whyMissing(data) : `failed: ${error}`;
  return {
    data: missing ? undefined : data,
    missing: missing && sentence(missing),
    requiresData: skill.routine?.requiresData ?? readExports(exports).requiresData ?? true,
    keep(): void {
      if (!state) return;
      const again = new Set(remembered);
      const seen = [...recall().seen.filter((key) => !again.has(key)), ...remembered].slice(-MAX_SEEN);
      writeKept(file, { state, seen });
    },
  };
}

/** What this very file exported when it was last loaded. It runs nothing. */
export function knownExports(skill: LibrarySkill): ToolExports | undefined {
  const record = readRecord(join(skill.dataDir, EXPORTS_FILE), exportsSchema);
  return record && record.sha256 === hashOfTool(skill) ? readExports(record.exports) : undefined;
}

export async function loadExports(skill: LibrarySkill, host: ToolHost): Promise<ToolExports> {
  const known = knownExports(skill);
  if (known) return known;
  const { exports, error } = await run(skill, host);
  return exports ? readExports(exports) : { ...readExports(), problems: [sentence(`cannot be loaded: ${error}`)] };
}

async function run(
  skill: LibrarySkill,
  host: ToolHost,
  call?: Parameters<typeof runToolProcess>[1],
): Promise<ToolReply> {
  const sha256 = hashOfTool(skill);
  const reply = await runToolProcess(skill.routine?.tool ?? '', call, host);
  const { exports } = reply;
  if (exports) writeWhole(join(skill.dataDir, EXPORTS_FILE), JSON.stringify({ version: 1, sha256, exports }));
  return reply;
}

function hashOfTool({ routine }: LibrarySkill): string {
  return hash('sha256', readFileSync(routine?.tool ?? ''));
}

function whyMissing(data: unknown): string | undefined {
  if (data === undefined || data === null) return 'returned nothing';
  if (!isMapping(data) || data.available !== false) return undefined;
  return typeof data.reason === 'string' ? `has no data: ${data.reason}` : 'has no data';
}

function sentence(fault: string): string {
  return `${TOOL_FILE} ${clip(fault, 1000).replace(/\.$/, '')}.`;
}
