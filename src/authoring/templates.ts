import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { RayError } from '../base/error.js';
import { isFile } from '../base/files.js';
import { MANIFEST_FILE } from '../workflow/manifest/manifest.js';
import { builtinPath } from '../workflow/resolve/builtin.js';
import { STATES_FOLDER } from '../workflow/scope/directory-scope.js';

export const TEMPLATES = {
  approval: 'a draft that a person approves or rejects',
  'review-loop': 'work and review, over and over until the review passes',
  'fan-out': 'a worker for each part, then a join',
  scripts: 'scripts only, so it needs no model',
} as const;

export type Template = keyof typeof TEMPLATES;

const FOLDER: string = join(import.meta.dirname, 'assets', 'templates');
export const SHARED_FILES: string = join(FOLDER, 'shared');

/** A new package's files by their paths. `nested` keeps the states in `states/`. */
export function renderTemplate(template: Template, name: string, nested: boolean): Map<string, string> {
  const files = new Map<string, string>();
  for (const folder of [join(FOLDER, template), SHARED_FILES]) {
    for (const [path, content] of readFolder(folder)) {
      const target = nested || !path.startsWith(`${STATES_FOLDER}/`) ? path : path.slice(STATES_FOLDER.length + 1);
      const text = content.replaceAll('PACKAGE_NAME', name);
      // Every SKILL.md ends with the same instructions.
      files.set(target, files.has(target) ? `${files.get(target)}\n${text}` : text);
    }
  }
  return files;
}

/** The files of a workflow that comes with ray, under a new name. */
export function copyBuiltin(specifier: string, name: string): Map<string, string> {
  if (!/^builtin:[^/\\]*$/.test(specifier)) {
    throw new RayError('usage', `--from takes builtin:NAME, such as builtin:implement, and ${specifier} is none.`);
  }
  const files = readFolder(builtinPath(specifier));
  return files.set(MANIFEST_FILE, files.get(MANIFEST_FILE)?.replace(/^name: .*/, `name: ${name}`) ?? '');
}

function readFolder(folder: string): Map<string, string> {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => isFile(join(folder, file)));
  return new Map(files.sort().map((file) => [file.replaceAll(sep, '/'), readFileSync(join(folder, file), 'utf8')]));
}
