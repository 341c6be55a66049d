import { backendName, loadBackend } from '../agents/registry.js';
import { runsOn } from '../language/state-names.js';
import type { Library } from '../skills/library.js';
import { WINDOWS } from '../steps/context.js';
import type { Places } from '../store/places.js';
import type { Scope } from '../workflow/scope.js';
import type { RunPlan } from './plan.js';

type Plan = Pick<RunPlan, 'entry' | 'resolver' | 'settings' | 'roots'>;

/** A state with none of these words needs no parsing. */
const MAY_DECLARE = /\b(?:skills|agent)["']?\s*:/;
const MAY_LEAVE = /-workflow/;

/** Refuses a run in which a state, here or in a workflow it enters, would need tools that its backend cannot take. */
export async function checkSkills({ entry, resolver, settings, roots }: Plan, places: Places): Promise<void> {
  let library: Library | undefined;
  // By the real path, so that a loop of links ends. The entry is left to be met again, which costs one more visit.
  const scopes = new Map([['', entry.scope]]);
  for (const scope of scopes.values()) {
    const everywhere = quietly(() => scope.manifest().skills) !== undefined;
    for (const state of scope.states().filter((each) => runsOn(each, WINDOWS))) {
      const text = quietly(() => scope.read(state)) ?? '';
      const declares = /\.md$/i.test(state) && (everywhere || MAY_DECLARE.test(text));
      if (!declares && !MAY_LEAVE.test(text)) continue;
      const reading = (await import('../workflow/state-reading.js')).readState(scope, state, text);
      const { follow, identityOf, referencesOf } = await import('../workflow/references.js');
      for (const reference of referencesOf(reading)) {
        const child: Scope | { reason: string } = await follow(scope, reference, resolver);
        if (!('reason' in child) && !scopes.has(identityOf(child))) scopes.set(identityOf(child), child);
      }
      const own = reading.settings;
      if (!own || !(everywhere || own.skills || own.agent)) continue;
      const { checkTools, declarationsOf } = await import('../steps/skills/declarations.js');
      const declarations = quietly(() => declarationsOf(scope, state, own));
      const name = backendName(declarations?.settings.backend?.name ?? settings.backend);
      library ??= (await import('./skills.js')).libraryFor(places, roots.project);
      if (declarations && name) checkTools(declarations, await loadBackend(name), library);
    }
  }
}

/** A broken file fails the step that reads it, which may never come. */
function quietly<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
