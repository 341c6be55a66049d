import type { StepOutcome } from '../machine/step.js';
import type { Step } from './context.js';
import { runScript } from './script/script.js';

interface Kind {
  matches(step: Step): boolean;
  run(step: Step): Promise<StepOutcome>;
}

/** The first that matches runs the step. The code of all but scripts is loaded on first use. */
const KINDS: Kind[] = [
  {
    matches: ({ settings }: Step): boolean => settings.ask !== undefined,
    run: async (step: Step): Promise<StepOutcome> => (await import('./ask/ask-state.js')).runAskState(step),
  },
  {
    matches: ({ settings }: Step): boolean => settings.land !== undefined,
    run: async (step: Step): Promise<StepOutcome> => (await import('./workspace/land-state.js')).runLandState(step),
  },
  {
    matches: ({ settings }: Step): boolean => settings.merge !== undefined,
    run: async (step: Step): Promise<StepOutcome> => (await import('./workspace/merge-state.js')).runMergeState(step),
  },
  {
    matches: ({ request }: Step): boolean => request.kind === 'prompt',
    run: async (step: Step): Promise<StepOutcome> => (await import('./prompt/prompt.js')).runPrompt(step),
  },
  {
    // A skill's script, which needs an approval.
    matches: ({ request, scope }: Step): boolean => request.sequel?.type === 'action' || scope.kind === 'skill',
    run: async (step: Step): Promise<StepOutcome> => (await import('./skills/script-step.js')).runScriptStep(step),
  },
];

export function runStep(step: Step): Promise<StepOutcome> {
  return (KINDS.find(({ matches }) => matches(step))?.run ?? runScript)(step);
}
