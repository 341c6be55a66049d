import { isBusy, isSettled } from './advance.js';
import { apply } from './apply.js';
import type { Verdict } from './ask.js';
import type { Command } from './command.js';
import { decide } from './decide.js';
import type { JournalEntry, RunEvent } from './events.js';
import { agentOf, type Run } from './run.js';

/** An eager driver sits out a wait this short, rather than letting the run go. */
const SHORT_WAIT_MS = 10_000;

/**
 * Decides a command and applies it to `run`, and with `goOn` also all that can follow at once. The engine then records
 * the entries and acts on them.
 */
export function decideAndApply(
  run: Run,
  command: Command,
  now: number,
  goOn: boolean,
): { entries: JournalEntry[]; verdict: Verdict } {
  const { events, verdict } = decide(run, command, now);
  const entries = applyAll(run, events);
  for (let more = goOn && verdict.kind !== 'rejected' && command.type !== 'recover'; more; ) {
    const next = applyAll(run, decide(run, { type: 'advance' }, now).events);
    entries.push(...next);
    more = next.length > 0;
  }
  return { entries, verdict };
}

export function applyAll(run: Run, events: RunEvent[]): JournalEntry[] {
  return events.map((event) => ({ ...event, seq: apply(run, event).seq }));
}

/** Whether a run that has gone as far as it can is to be let go: it has ended, asks, or has a long wait ahead. */
export function isAtRest(run: Run, now: number): boolean {
  if (run.ending || run.pace === 'pause') return isSettled(run);
  if (isBusy(run)) return false;
  const soon = now + SHORT_WAIT_MS;
  return ![...run.timers].some(([agentId, at]) => at < soon && agentOf(run, agentId).status === 'waiting');
}
