import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { RayError } from '../../base/error.js';
import { isFile, isInside, shortPath } from '../../base/files.js';
import { didYouMean } from '../../language/states/suggest.js';
import { tryParseJson } from '../format/json.js';
import type { LibrarySkill } from '../format/skill.js';

/** A file that its skill declares as runnable. */
export interface SkillScript {
  skill: LibrarySkill;
  /** Relative to `scripts/`. */
  name: string;
  path: string;
  /** The skill's `scripts/`. */
  folder: string;
}

/** Someone has to read them before approving, and Windows takes no longer a command line. */
const MAX_ARGUMENT_BYTES = 30_000;
/** Filled by package managers and by running the scripts. */
const GENERATED: RegExp = /^(?:node_modules|__pycache__|\.venv|\.DS_Store)$/;

export function scriptNamedBy(specifier: string): { skill: string; script: string } | undefined {
  const [, skill, script] = /^skill:([^/\\]+)[/\\](scripts[/\\].*)$/s.exec(specifier) ?? [];
  return skill === undefined || script === undefined ? undefined : { skill, script };
}

/** `written` may begin with `scripts/`. Throws unless it is declared, and lies in that folder. */
export function findScript(skill: LibrarySkill, written: string): SkillScript {
  const name = plainName(written);
  const declared = scriptsOf(skill);
  if (skill.folder === undefined || !declared.includes(name)) {
    const hint = didYouMean(name, declared) || ` It names ${declared.join(', ') || 'none'}.`;
    const file = shortPath(skill.file ?? skill.name);
    throw new RayError('not_found', `${file}: ${name} cannot be run, as requires_scripts does not name it.${hint}`);
  }
  const folder = join(skill.folder, 'scripts');
  const path = join(folder, name);
  if (!isFile(path)) throw new RayError('not_found', `${shortPath(path)}: no such file. Install ${skill.name} again.`);
  if (!isInside(join(realpathSync(skill.folder), 'scripts'), realpathSync(path))) {
    throw new RayError('invalid', `${shortPath(path)} lies outside the scripts/ of ${skill.name}. Move it there.`);
  }
  return { skill, name, path, folder };
}

export function scriptsOf({ folder, requiresScripts }: LibrarySkill): string[] {
  return folder === undefined ? [] : requiresScripts.map(plainName);
}

/** Covers the script's neighbours too, which it may import. */
export function digestOf({ folder, path }: SkillScript): string {
  const hash = createHash('sha256').update(readFileSync(path));
  const add = (inner: string): void => {
    const entries = readdirSync(join(folder, inner), { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const name = posix.join(inner, entry.name);
      if (GENERATED.test(entry.name)) continue;
      if (entry.isDirectory()) add(name);
      else if (isFile(join(folder, name))) hash.update(`\0${name}\0`).update(readFileSync(join(folder, name)));
    }
  };
  add('');
  return hash.digest('hex');
}

/** From a workflow's `input`. */
export function parseArguments(input: string | undefined): string[] {
  if (!input?.trim()) return [];
  // A number keeps its spelling: 1.10 is not 1.1, and a long id is not rounded.
  const quoted = input.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (it) => (it[0] === '"' ? it : `"${it}"`));
  return checkArguments(tryParseJson(quoted));
}

export function checkArguments(value: unknown): string[] {
  if (!Array.isArray(value) || value.some((item) => !['string', 'number', 'boolean'].includes(typeof item))) {
    throw new RayError('invalid', 'a script\'s arguments must be a JSON array of texts, such as ["--dry-run", "a b"].');
  }
  const args = value.map(String);
  if (args.some((arg) => arg.includes('\0'))) throw new RayError('invalid', 'an argument cannot hold a NUL character.');
  if (Buffer.byteLength(args.join(' ')) <= MAX_ARGUMENT_BYTES) return args;
  throw new RayError('limit', `the arguments pass the limit of ${MAX_ARGUMENT_BYTES} bytes. Pass a file's path.`);
}

function plainName(written: string): string {
  return posix.normalize(written.trim().replaceAll('\\', '/')).replace(/^scripts\//, '');
}
