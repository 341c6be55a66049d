import { backendName, loadBackend } from '../../agents/registry.js';
import { attempt, RayError } from '../../base/error.js';
import { actionOf } from '../../language/states/flow.js';
import { runsOn } from '../../language/states/state-names.js';
import type { BackendChoice, Roots, Settings, Setup } from '../../machine/setup.js';
import type { Library } from '../../skills/library/library.js';
import { WINDOWS } from '../../steps/context.js';
import type { Places } from '../../store/places.js';
import type { Preflight } from '../../workflow/analysis/preflight.js';
import type { Entry, Resolver, Scope } from '../../workflow/scope/scope.js';
import { mayHaveFlow, readSettings } from '../../workflow/scope/settings.js';

interface Plan {
  entry: Entry;
  resolver: Resolver;
  settings: Settings;
  roots: Roots;
}

/** A state with none of these words needs no parsing. */
const MAY_DECLARE = /\b(?:skills|agent|backend)["']?\s*:/;
const MAY_LEAVE = /-workflow/;

/**
 * Looks at the states of a workflow and of those it enters. Throws if their settings have errors, or if a prompt would
 * need tools that its backend cannot take. Returns the warnings about settings and backends.
 */
export async function checkStates(
  { entry, resolver, settings, roots }: Plan,
  own: Setup['backend'],
  places: Places,
): Promise<string[]> {
  const used = new Map<string, BackendChoice>();
  const checked: Preflight[] = [];
  let library: Library | undefined;
  // By the real path, so that a loop of links ends. The entry is left to be met again, which costs one more visit.
  const scopes = new Map([['', entry.scope]]);
  for (const scope of scopes.values()) {
    // A broken file fails the step that reads it, which may never come.
    const manifest = attempt(() => scope.manifest());
    const everywhere = manifest?.skills !== undefined;
    const isCalled = scope.location !== entry.scope.location;
    const usual = (isCalled && manifest?.backend) || own || { name: settings.backend, options: {} };
    const use = (choice: BackendChoice = usual): BackendChoice => {
      const options = { ...(choice.name === usual.name && usual.options), ...choice.options };
      used.set(JSON.stringify([choice.name, options]), { name: choice.name, options });
      return choice;
    };
    let hasFlow = Boolean(manifest?.strict || manifest?.onError || manifest?.inputs);
    for (const state of scope.states().filter((each) => runsOn(each, WINDOWS))) {
      const text = attempt(() => scope.read(state)) ?? '';
      const mayFlow = mayHaveFlow(scope, state, text);
      hasFlow ||= mayFlow;
      const isPrompt =
        /\.md$/i.test(state) && !(mayFlow && actionOf((await readSettings(scope, state, text)).settings));
      if (!(isPrompt && (everywhere || MAY_DECLARE.test(text))) && !MAY_LEAVE.test(text)) {
        if (isPrompt) use();
        continue;
      }
      const reading = (await import('../../workflow/analysis/state-reading.js')).readState(scope, state, text);
      const { identityOf, referencesOf, resolveReference } = await import('../../workflow/analysis/references.js');
      for (const reference of referencesOf(reading)) {
        const child: Scope | { reason: string } = await resolveReference(scope, reference, resolver);
        if (!('reason' in child) && !scopes.has(identityOf(child))) scopes.set(identityOf(child), child);
      }
      const written = reading.settings;
      if (!written || !isPrompt) continue;
      if (!(everywhere || written.skills || written.agent)) {
        use(written.backend);
        continue;
      }
      const { checkTools, declarationsOf } = await import('../../steps/skills/declarations.js');
      const declarations = attempt(() => declarationsOf(scope, state, written));
      const name = backendName(use(declarations?.settings.backend).name);
      library ??= (await import('../skills/library.js')).libraryFor(places, roots.project);
      if (declarations && name) checkTools(declarations, await loadBackend(name), library);
    }
    if (hasFlow && manifest) {
      checked.push(await (await import('../../workflow/analysis/preflight.js')).checkBeforeRun(scope, WINDOWS));
    }
  }
  const errors = new Set(checked.flatMap((each) => each.errors));
  if (errors.size > 0) throw new RayError('invalid', [...errors].join('\n'));
  const warnings = await Promise.all([...used.values()].map((choice) => warningsFor(choice, settings)));
  return [...new Set([...checked.flatMap((each) => each.warnings), ...warnings.flat()])];
}

async function warningsFor(
  { name, options }: BackendChoice,
  { budgetUsd, skipPermissions }: Settings,
): Promise<string[]> {
  const known = backendName(name);
  if (!known) return [];
  const backend = await loadBackend(known);
  const cost = `the ${known} backend reports no cost, so the budget of $${budgetUsd} cannot hold for its steps.`;
  return [budgetUsd > 0 && !backend.reportsCost && cost, backend.warnAtStart?.({ options, skipPermissions })].filter(
    (text) => typeof text === 'string',
  );
}
