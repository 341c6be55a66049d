// The workflows that come with ray, which `builtin:NAME` names.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { RayError } from '../../base/error.js';

export const BUILTIN_FOLDER: string = join(import.meta.dirname, 'assets', 'builtin');

/** Where `builtin:NAME` or `builtin:NAME/STATE` is in this install. */
export function builtinPath(specifier: string): string {
  const [name = '', ...inner] = specifier.slice('builtin:'.length).split(/[/\\]/);
  const names = readdirSync(BUILTIN_FOLDER).sort();
  if (names.includes(name.toLowerCase())) return join(BUILTIN_FOLDER, name.toLowerCase(), ...inner);
  const known = names.map((each) => `builtin:${each}`).join(', ');
  throw new RayError('not_found', `no workflow named builtin:${name} comes with ray. Use one of ${known}.`);
}

/** The specifier of the workflow at `location`, if it comes with ray. Unlike the path, it is the same in every install. */
export function builtinAt(location: string): string | undefined {
  return dirname(location) === BUILTIN_FOLDER ? `builtin:${basename(location)}` : undefined;
}
