// What makes a skill more than a playbook. One written for another tool may have the same names for other things.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { mentionsTag } from '../language/parse-tags.js';
import { isStateFile, stemOf } from '../language/state-names.js';
import { isDirectory, isFile, readSource } from '../workflow/files.js';
import { MANIFEST_FILE } from '../workflow/manifest.js';
import { PACK_FILE } from '../workflow/specifier.js';
import type { Fields } from './header.js';
import { type Routine, type Service, TOOL_FILE } from './skill.js';

const DEFAULT_COOLDOWN_MS: number = 6 * 3_600_000;
const ROUTINE_KEYS: (keyof Fields)[] = ['cooldown', 'cron', 'cronOnly', 'window'];
const BUILT_IN_FACT = /^(?:date|clock|time)$/i;
const PICTURE = /:\/\/|\.(?:png|jpe?g|gif|webp|svg)$/i;
const SLASH_COMMAND = /^\/[\w:-]+(?:\s|$)/;

/** `body` is the text of the folder's `SKILL.md`. Without one, every numbered file is a state. */
export function isWorkflow(folder: string, entries: string[], body: string = ''): boolean {
  const states = join(folder, 'states');
  if (entries.includes(PACK_FILE)) return true;
  if (entries.includes('states') && isDirectory(states) && readdirSync(states).some(mayBeEntry)) return true;
  const sure = body === '' || entries.includes(MANIFEST_FILE);
  return entries.some((file) => mayBeEntry(file) && (sure || readsAsState(folder, file, body)));
}

export function mayBeEntry(file: string): boolean {
  return /^(\d+_|START\.)/.test(file) && isStateFile(file);
}

export function serviceOf(fields: Fields): Service | undefined {
  const image = PICTURE.test(fields.image ?? '') ? undefined : fields.image;
  const command = typeof fields.command === 'string' && SLASH_COMMAND.test(fields.command) ? undefined : fields.command;
  return image || command || fields.url ? { image, command, url: fields.url, poolSize: fields.POOL_SIZE } : undefined;
}

export function routineOf(fields: Fields, folder?: string, entries: string[] = []): Routine | undefined {
  const tool = folder && entries.includes(TOOL_FILE) ? join(folder, TOOL_FILE) : undefined;
  // Claude Code's skills say `context: fork`, which is no fact about now.
  const context = fields.context?.join() === 'fork' ? undefined : fields.context;
  const wantsFacts = context?.some((name) => BUILT_IN_FACT.test(name));
  if (!tool && !wantsFacts && !ROUTINE_KEYS.some((key) => key in fields)) return undefined;
  return {
    cooldownMs: fields.cooldown ?? DEFAULT_COOLDOWN_MS,
    cron: fields.cron || undefined,
    cronOnly: fields.cronOnly ?? false,
    window: fields.window ?? 'any',
    context,
    tool,
    toolDescription: fields.toolDescription,
    requiresData: fields.requiresData,
  };
}

/** A playbook may number its chapters and scripts, as in `01_setup.md`, and then points the agent to them. */
function readsAsState(folder: string, file: string, body: string): boolean {
  if (/^(?:1_)?START$/.test(stemOf(file))) return true;
  if (!body.includes(file) && /^1_|^\d+_[A-Z][A-Z\d_-]*$/.test(stemOf(file))) return true;
  const path = join(folder, file);
  try {
    const text = isFile(path) ? readSource(path, path) : '';
    return mentionsTag(text) || /^allowed_transitions:/m.test(text);
  } catch {
    // A file that cannot be a state must not break the playbook beside it.
    return false;
  }
}
