import { basename, dirname } from 'node:path';
import { RayError } from '../../base/error.js';
import { defaultManifest, type Manifest } from '../../workflow/manifest/manifest.js';
import type { Entry, Scope } from '../../workflow/scope/scope.js';
import type { LibrarySkill } from '../format/skill.js';
import type { Library } from '../library/library.js';
import { findScript, scriptNamedBy } from '../scripts/script.js';

/** Numbered and last, so that the reply is the result. */
const PROMPT_STATE = '1_PROMPT.md';

/** The one-state scope of `skill:NAME/scripts/FILE`, or of a `skill:NAME` that is no workflow. */
export function virtualEntry(library: Library, specifier: string): Entry | undefined {
  const named = scriptNamedBy(specifier);
  if (named) {
    const { skill, name, path } = findScript(library.getToRun(named.skill), named.script);
    const input = { mode: 'optional', label: 'Arguments', description: 'A JSON array of texts.' } as const;
    // Never run. It tells the graph of states that the call returns.
    const text = '<result>its output</result>';
    const state = { location: `skill:${skill.name}/scripts/${name}`, file: basename(path), text };
    return entryOf(skill, state, { requiresHumanInput: true, input });
  }
  const [name = '', ...inner] = specifier.slice('skill:'.length).split(/[/\\]/);
  const skill = library.getToRun(name);
  if (skill.kind === 'workflow') return undefined;
  if (inner.some(Boolean)) {
    throw new RayError('invalid', `${specifier}: a ${skill.kind} has no states. Write skill:${skill.name}.`);
  }
  const text = 'Carry out the skill above.\n\n{{input}}';
  return entryOf(skill, { location: `skill:${skill.name}`, file: PROMPT_STATE, text }, { skills: [skill.name] });
}

function entryOf(
  skill: LibrarySkill,
  { location, file, text }: { location: string; file: string; text: string },
  manifest: Partial<Manifest>,
): Entry {
  const { name, label, description } = skill;
  const path = skill.folder ?? skill.file ?? '';
  const folder = skill.folder ?? dirname(path);
  const states = [file];
  const missing = (other: string): never => {
    throw new RayError('not_found', `${location} has no file ${other}.`);
  };
  const scope: Scope = {
    ...{ kind: 'skill', location, name, path, base: folder },
    states: (): string[] => states,
    has: (state: string): boolean => state === file,
    read: (state: string): string => (state === file ? text : missing(state)),
    describe: (): string => location,
    position: (): { file: string } => ({ file: location }),
    directory: (): string => folder,
    scriptFile: missing,
    manifest: (): Manifest => ({ ...defaultManifest(name), name: label, description, ...manifest }),
  };
  return { scope, state: file };
}
