import { RayError } from '../../base/error.js';
import type { Library } from './library.js';

/** The path that `skill:NAME` or `skill:NAME/STATE` stands for. */
export function workflowPath(library: Library, specifier: string): string {
  const [name = '', ...inner] = specifier.slice('skill:'.length).split(/[/\\]/);
  const { kind, folder } = library.getToRun(name);
  if (kind !== 'workflow' || !folder) {
    throw new RayError('invalid', `${specifier} is a ${kind}, not a workflow. Name it under "skills:" in a state.`);
  }
  if (inner.includes('..')) throw new RayError('invalid', `${specifier} leads out of the skill ${name}.`);
  return [folder, ...inner].join('/');
}

/** The workflows that are ready to run as `skill:NAME`. */
export function listWorkflows(library: Library): { name: string; specifier: string; folder: string }[] {
  return library.list().flatMap(({ name, kind, status, folder }) => {
    return kind === 'workflow' && status === 'ready' && folder ? [{ name, specifier: `skill:${name}`, folder }] : [];
  });
}
