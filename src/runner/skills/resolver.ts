import type { Library } from '../../skills/library/library.js';
import type { Places } from '../../store/places.js';
import { createResolver } from '../../workflow/resolve/resolver.js';
import type { Entry, Resolver, Scope, SkillProblem } from '../../workflow/scope/scope.js';

/** The resolver that every front end uses, so that a specifier means the same in each. */
export function resolverFor(
  places: Places,
  project: string,
  options: { windows?: boolean; offline?: boolean } = {},
): Resolver {
  let library: Library | undefined;
  const open = async (): Promise<Library> => (library ??= (await import('./library.js')).libraryFor(places, project));
  const skills = {
    // The scope is the skill's folder, so a paused run goes on there even if another skill takes the name.
    async resolve(specifier: string): Promise<Entry> {
      const { workflowPath } = await import('../../skills/library/workflows.js');
      const { virtualEntry } = await import('../../skills/playbooks/scope.js');
      const library = await open();
      return virtualEntry(library, specifier) ?? resolver.resolve(workflowPath(library, specifier), project);
    },
  };
  const resolver = createResolver({ cacheDir: places.cache, skills, ...options });
  return {
    ...resolver,
    async canRunSkillScript(scope: Scope, declared: string[] | 'auto', agent?: string): Promise<boolean> {
      const { canRunScript } = await import('../../skills/playbooks/declared.js');
      return canRunScript(await open(), scope, declared, agent);
    },
    async skillProblems(scope: Scope, declared?: string[] | 'auto', agent?: string): Promise<SkillProblem[]> {
      const { problemsOf } = await import('../../skills/playbooks/problems.js');
      return problemsOf(await open(), scope, declared, agent);
    },
  };
}
