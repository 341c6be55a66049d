import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { draftOf } from '../base/draft.js';
import { messageOf, RayError } from '../base/error.js';
import { isDirectory, statOf } from '../base/files.js';
import { renameWithRetry } from '../base/rename.js';
import { copyBuiltin, renderTemplate, type Template } from './templates.js';

export interface NewOptions {
  template: Template;
  /** A `builtin:NAME` to copy, in place of the template. */
  from?: string;
  states?: boolean;
  force?: boolean;
}

/** Writes a package, whole or not at all, and gives the paths of its files. */
export function newPackage(directory: string, { template, from, states = false, force = false }: NewOptions): string[] {
  if (directory.trim() === '') throw new RayError('usage', 'name a folder for the package, such as vendor-approval.');
  const folder = resolve(directory);
  const skillName = skillNameOf(basename(folder));
  const files = from === undefined ? renderTemplate(template, skillName, states) : copyBuiltin(from, skillName);
  const exists = statOf(folder) !== undefined;
  if (exists) checkDestination(directory, [...files.keys()], force);

  const draft = draftOf(join(exists ? folder : dirname(folder), '.ray-new'));
  try {
    for (const [name, content] of files) {
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(join(draft, name), content, { mode: name === 'run.sh' ? 0o755 : 0o644 });
    }
    if (exists) moveInto(folder, draft, [...files.keys()]);
    else renameWithRetry(draft, folder);
  } catch (cause) {
    throw new RayError('unavailable', `${directory}: cannot be written (${messageOf(cause)}).`, { cause });
  } finally {
    if (isDirectory(draft)) rmSync(draft, { recursive: true, force: true });
  }
  return [...files.keys()].sort();
}

/** Agents take only lower-case letters, digits and single hyphens in a skill's name. */
function skillNameOf(folder: string): string {
  const words = folder.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const name = (words.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 55);
  // YAML would read `2024` or `true` as something other than text.
  const isPlain = /^[a-z]./.test(name) && !/^(?:true|false|null|yes|no|on|off)$/.test(name);
  return (isPlain ? name : `workflow-${name}`).replace(/-$/, '');
}

function checkDestination(directory: string, names: string[], force: boolean): void {
  if (!isDirectory(directory)) throw new RayError('conflict', `${directory} is a file. Choose another name.`);
  if (!force && readdirSync(directory).some((name) => !name.startsWith('.'))) {
    const wayOut = "Choose another folder, or use --force to write the template's files over those of the same name.";
    throw new RayError('conflict', `${directory} is not empty. ${wayOut}`);
  }
  for (const path of names.map((name) => join(directory, name))) {
    const blocker = isDirectory(path) ? path : foldersTo(path, directory).find((each) => statOf(each)?.isFile());
    if (blocker) throw new RayError('conflict', `${blocker} is in the way of ${path}. Move it. Nothing was written.`);
  }
}

function foldersTo(path: string, top: string): string[] {
  const parent = dirname(path);
  return resolve(parent) === resolve(top) ? [] : [parent, ...foldersTo(parent, top)];
}

function moveInto(folder: string, draft: string, names: string[]): void {
  for (const name of names) mkdirSync(dirname(join(folder, name)), { recursive: true });
  for (const name of names) renameWithRetry(join(draft, name), join(folder, name));
}
