import { condition, currentUpdateInfo, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Verdict } from '../../machine/ask.js';
import type { Command } from '../../machine/command.js';
import type { JournalEntry, Note } from '../../machine/events.js';
import { applyAll, decideAndApply, isAtRest } from '../../machine/loop.js';
import type { Run } from '../../machine/run.js';
import { fromSnapshot, type Snapshot, toSnapshot } from '../../machine/snapshot.js';
import type { StepOutcome, StepRequest } from '../../machine/step.js';
import { requestFor } from '../../machine/step-request.js';
import type { JournalActivities, Order, Reply } from '../contract.js';
import { Dispatcher, type DispatcherState, type Flight } from './dispatcher.js';

/** Far below Temporal's limit, since a worker that takes over a run must replay them all within one workflow task. */
const MAX_HISTORY_EVENTS = 2000;
const MAX_TIMER_MS: number = 365 * 86_400_000;
const REPLIES_KEPT = 32;

const journal: JournalActivities = proxyActivities<JournalActivities>({
  startToCloseTimeout: '10s',
  retry: { maximumInterval: '10s' },
});

/** What one execution hands to the next. */
export interface Carry {
  version: 1;
  snapshot: Snapshot;
  /** Where the journal's file ends, and the entries that go there next. */
  offset: number;
  unwritten: JournalEntry[];
  /** No step starts and no timer fires until the next resume. */
  halted: boolean;
  /** By update id. Temporal knows a repeated update only within one execution. */
  replies: [string, Reply][];
  /** Left out when the run comes from its journal, and so has no step running anywhere. */
  dispatcher?: DispatcherState;
}

export async function loadCarry(runId: string): Promise<Carry> {
  return { version: 1, ...(await journal.loadJournal(runId)), unwritten: [], halted: true, replies: [] };
}

/** The loop of a run inside Temporal. The history is its record; the journal is a copy, for readers and for later. */
export class Execution {
  /** Rejects if one of the loops does. */
  readonly fault: Promise<never>;
  private readonly run: Run;
  private readonly state: Omit<Carry, 'snapshot' | 'dispatcher'>;
  private readonly dispatcher: Dispatcher;
  private writing = false;

  constructor({ snapshot, dispatcher, ...state }: Carry) {
    this.run = fromSnapshot(snapshot);
    this.state = state;
    this.dispatcher = new Dispatcher(dispatcher, {
      isLeaving,
      requestFor: (agentId: string): StepRequest => requestFor(this.run, agentId),
      onNotes: (agentId: string, notes: Note[]): void => this.note(agentId, notes),
      onOutcome: ({ agentId, stepId }: Flight, outcome: StepOutcome): void => {
        this.submit({ type: 'outcome', agentId, stepId, outcome });
      },
    });
    if (!dispatcher) this.submit({ type: 'recover' });
    this.fault = Promise.race([this.keepJournal(), this.keepTime(), this.dispatcher.fault]);
  }

  take(order: Order): Reply {
    const id = currentUpdateInfo()?.id ?? '';
    const earlier = this.state.replies.find(([known]) => known === id);
    if (earlier) return earlier[1];
    const before = this.run.seq;
    const joined = !this.state.halted && !this.isQuiet();
    const reply = { verdict: this.obey(order, joined), before, after: this.run.seq, joined };
    this.state.replies = [...this.state.replies.slice(1 - REPLIES_KEPT), [id, reply]];
    return reply;
  }

  isOver(): boolean {
    const stopped = this.state.halted || this.run.ending !== undefined;
    return stopped && this.dispatcher.isIdle() && !this.writing && !this.hasChores();
  }

  canHandOver(): boolean {
    return isLeaving() && !this.writing && this.dispatcher.canHandOver();
  }

  carry(): Carry {
    return { ...this.state, snapshot: toSnapshot(this.run), dispatcher: this.dispatcher.state() };
  }

  private obey(order: Order, joined: boolean): Verdict {
    if (order.type === 'halt') {
      this.state.halted = true;
      this.dispatcher.stopAll();
      return { kind: 'none' };
    }
    if (order.type !== 'resume') return this.submit(order, false);
    const verdict = this.submit(joined ? { ...order, pace: undefined } : order, true);
    if (verdict.kind !== 'rejected') this.state.halted = false;
    return verdict;
  }

  private submit(command: Command, goOn: boolean = !this.state.halted): Verdict {
    const { entries, verdict } = decideAndApply(this.run, command, Date.now(), goOn);
    for (const entry of entries) {
      this.state.unwritten.push(entry);
      if (entry.type === 'step_started') this.dispatcher.launch(entry.agentId, entry.stepId);
      if (entry.type === 'run_cancelled') this.dispatcher.stopAll();
    }
    return verdict;
  }

  private note(agentId: string, notes: Note[]): void {
    if (this.run.ending) return;
    const events = notes.map((note) => ({ type: 'note' as const, at: Date.now(), agentId, ...note }));
    this.state.unwritten.push(...applyAll(this.run, events));
  }

  private isQuiet(): boolean {
    return this.dispatcher.isIdle() && (this.state.halted || isAtRest(this.run, Date.now()));
  }

  private hasChores(): boolean {
    if (this.run.ending && !this.dispatcher.isIdle()) return false;
    return this.state.unwritten.length > 0 || (this.dispatcher.holdsHosts() && this.isQuiet());
  }

  /** Hosts are released first, so that a journal that shows a pause or an end also means that nothing is running. */
  private async keepJournal(): Promise<never> {
    const { run, state, dispatcher } = this;
    for (;;) {
      await condition(() => this.hasChores() && !isLeaving());
      this.writing = true;
      // What a completed run left in the background, it meant to.
      if (dispatcher.holdsHosts() && this.isQuiet())
        await dispatcher.release(run.id, run.ending?.status !== 'completed');
      else state.offset = await journal.extendJournal(run.id, state.offset, state.unwritten.splice(0));
      this.writing = false;
    }
  }

  private async keepTime(): Promise<never> {
    for (;;) {
      const at = this.wakeAt();
      const moved = (): boolean => this.wakeAt() !== at;
      if (at === undefined) await condition(moved);
      else if (at > Date.now()) await condition(moved, Math.min(at - Date.now(), MAX_TIMER_MS));
      else this.submit({ type: 'advance' });
    }
  }

  private wakeAt(): number | undefined {
    const { run } = this;
    if (this.state.halted || run.ending || run.nextTimerAt === undefined) return undefined;
    if (run.pace === 'eager' || !this.isQuiet()) return run.nextTimerAt;
    // During a pause only a deadline sets the run going, not the end of a back-off.
    const deadlines = [...run.asks.values()].flatMap(({ deadline }) => deadline ?? []);
    return deadlines.length > 0 ? Math.min(...deadlines) : undefined;
  }
}

function isLeaving(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength >= MAX_HISTORY_EVENTS;
}
