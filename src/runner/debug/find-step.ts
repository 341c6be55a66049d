import { RayError } from '../../base/error.js';
import { sameTarget } from '../../language/states/state-names.js';
import type { JournalEntry } from '../../machine/events.js';

export interface FoundStep {
  stepId: string;
  /** Where its first try starts. After a wait it is the try that followed, which has the event's input. */
  seq: number;
}

/** `name` is a step's id or number, or a state, which means its latest step. With none it is the latest of all. */
export function findStep(journal: Iterable<JournalEntry>, runId: string, name?: string): FoundStep {
  let exact: FoundStep | undefined;
  let latest: FoundStep | undefined;
  const steps = new Map<string, FoundStep>();
  const waiting = new Set<string>();
  for (const entry of journal) {
    if (entry.type === 'step_waiting' || entry.type === 'step_edited') waiting.add(entry.stepId);
    if (entry.type !== 'step_started') continue;
    const { stepId, seq, state } = entry;
    const known = steps.get(stepId);
    if (known && waiting.delete(stepId)) known.seq = seq;
    if (known) continue;
    const step = { stepId, seq };
    steps.set(stepId, step);
    if (stepId === name || stepId.endsWith(`.${name}`)) exact ??= step;
    if (name === undefined || sameTarget(state, name)) latest = step;
  }
  const found = exact ?? latest;
  if (found) return found;
  if (name === undefined) throw new RayError('not_found', `run ${runId} has started no step yet.`);
  throw new RayError(
    'not_found',
    `run ${runId} has no step ${JSON.stringify(name)}, and ran no state of that name. Its history lists them.`,
  );
}
