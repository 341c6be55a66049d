import { attempt } from '../../base/error.js';
import type { Scope } from '../../workflow/scope/scope.js';
import { toSkillName } from '../format/names.js';
import type { LibrarySkill } from '../format/skill.js';
import type { Library } from '../library/library.js';
import { loadAgentSpec } from './agent-spec.js';

/** The skills that a state asks for, by name and by `auto`. */
export interface Declared {
  names: string[];
  auto: boolean;
}

/** Declarations add up, and a name keeps its first place. */
export function combine(...declarations: (string[] | 'auto' | undefined)[]): Declared {
  const names = declarations.flatMap((each) => (Array.isArray(each) ? each : []));
  return { names: [...new Set(names.map((name) => toSkillName(name) ?? name))], auto: declarations.includes('auto') };
}

/** What `skills: auto` lists, by name. A service is a program, so one that merely appeared in a folder is left out. */
export function offeredByAuto(library: Library): LibrarySkill[] {
  return library.list().filter(({ status, kind, enabled, frontmatter }) => {
    if (status !== 'ready' || String(frontmatter['disable-model-invocation']) === 'true') return false;
    return kind === 'playbook' || (kind === 'service' && enabled === true);
  });
}

/** Whether a state can run a skill's script, which needs approval and so makes its workflow one that asks. */
export function canRunScript(library: Library, scope: Scope, skills: string[] | 'auto', agent?: string): boolean {
  const { names, auto } = combine(skills, agent === undefined ? undefined : skillsOfSpec(scope, agent));
  const reachable = [...names.map((name) => library.find(name)), ...(auto ? offeredByAuto(library) : [])];
  return reachable.some((skill) => skill && (skill.status === 'ready' || scope.kind === 'skill') && hasScripts(skill));
}

export function hasScripts({ folder, requiresScripts }: LibrarySkill): boolean {
  return folder !== undefined && requiresScripts.length > 0;
}

function skillsOfSpec(scope: Scope, agent: string): string[] | 'auto' | undefined {
  // It fails the step that names it, before anything can be asked.
  return attempt(() => loadAgentSpec(scope, agent).skills);
}
