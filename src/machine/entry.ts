// What a state's own settings say before it runs: whether the agent may enter it again, and whether it waits first.
import type { Flow } from '../language/states/flow.js';
import type { Handlers } from './handlers.js';
import type { StepOutcome, StepRequest } from './step.js';
import type { Text } from './text.js';

/** The outcome in place of running the state, if there is one. The states in `flow` are files that exist. */
export function outcomeOnEntry(
  { state, visit = 1, waited }: StepRequest,
  { maxVisits, onLimit, wait }: Flow,
  { handlers, input }: { handlers?: Handlers; input(): Text | undefined },
): StepOutcome | undefined {
  if (maxVisits !== undefined && visit > maxVisits) {
    if (onLimit)
      return { type: 'finished', move: { tag: 'goto', state: onLimit, input: input() }, forks: [], record: {} };
    const message = `${state}: this is visit ${visit}, and its max_visits is ${maxVisits}. Raise that or add on_limit, then resume.`;
    return { type: 'failed', fault: { code: 'visit_limit', message }, record: {} };
  }
  if (!wait || waited) return undefined;
  const { event, ms, timeoutNext } = wait;
  if (event !== undefined)
    return {
      type: 'waiting',
      waiting: { for: 'event', event, ms: ms || undefined, timeoutNext, handlers },
      record: {},
    };
  return ms ? { type: 'waiting', waiting: { for: 'time', ms }, record: {} } : undefined;
}
