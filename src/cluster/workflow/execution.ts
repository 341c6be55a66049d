import { condition, currentUpdateInfo, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Verdict } from '../../machine/ask.js';
import type { JournalEntry, Note } from '../../machine/events.js';
import { endsLeftovers, RunLoop } from '../../machine/loop.js';
import { fromSnapshot, type Snapshot, toSnapshot } from '../../machine/snapshot.js';
import type { StepOutcome, StepRequest } from '../../machine/step.js';
import { requestFor } from '../../machine/step-request.js';
import type { JournalActivities, Order, Reply } from '../contract.js';
import { Dispatcher, type DispatcherState, type OpenStep } from './dispatcher.js';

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

/** The run loop's ports on Temporal. The history is the record; the journal is a copy, for readers and for later. */
export class Execution {
  /** Rejects if the loop, the journal's writer or a step's dispatch does. */
  readonly fault: Promise<unknown>;
  private readonly loop: RunLoop;
  private readonly state: Omit<Carry, 'snapshot' | 'dispatcher' | 'halted'>;
  private readonly dispatcher: Dispatcher;
  private writing = false;

  constructor({ snapshot, dispatcher, halted, ...state }: Carry) {
    const run = fromSnapshot(snapshot);
    this.state = state;
    this.dispatcher = new Dispatcher(dispatcher, {
      isLeaving,
      requestFor: (agentId: string): StepRequest => requestFor(run, agentId),
      onNotes: (agentId: string, notes: Note[]): void => this.loop.note(notes, agentId),
      onOutcome: ({ agentId, stepId }: OpenStep, outcome: StepOutcome): void => {
        this.loop.submit({ type: 'outcome', agentId, stepId, outcome });
      },
    });
    const record = (entries: JournalEntry[]): void => {
      for (const entry of entries) state.unwritten.push(entry);
    };
    this.loop = new RunLoop(run, { record, perform: this.dispatcher, wait, now: Date.now }, halted);
    if (!dispatcher) this.loop.submit({ type: 'recover' });
    this.fault = Promise.race([this.writeJournal(), this.loop.fireTimers(), this.dispatcher.fault]);
  }

  take(order: Order): Reply {
    const { loop, state } = this;
    const id = currentUpdateInfo()?.id ?? '';
    const earlier = state.replies.find(([known]) => known === id);
    if (earlier) return earlier[1];
    const [before, joined] = [loop.run.seq, loop.isGoing()];
    if (order.type === 'halt') loop.halt();
    const verdict: Verdict = order.type === 'halt' ? { kind: 'none' } : loop.request(order);
    const reply = { verdict, before, after: loop.run.seq, joined };
    state.replies = [...state.replies.slice(1 - REPLIES_KEPT), [id, reply]];
    return reply;
  }

  isOver(): boolean {
    const stopped = this.loop.halted || this.loop.run.ending !== undefined;
    return stopped && this.dispatcher.isIdle() && !this.writing && !this.hasWorkToWrite();
  }

  canHandOver(): boolean {
    return isLeaving() && !this.writing && this.dispatcher.canHandOver();
  }

  carry(): Carry {
    const { run, halted } = this.loop;
    return { ...this.state, halted, snapshot: toSnapshot(run), dispatcher: this.dispatcher.state() };
  }

  private hasWorkToWrite(): boolean {
    if (this.loop.run.ending && !this.dispatcher.isIdle()) return false;
    return this.state.unwritten.length > 0 || (this.dispatcher.holdsHosts() && this.loop.isQuiet());
  }

  /** Hosts are released first, so that a journal that shows a pause or an end also means that nothing is running. */
  private async writeJournal(): Promise<never> {
    const { loop, state, dispatcher } = this;
    for (;;) {
      await condition(() => this.hasWorkToWrite() && !isLeaving());
      this.writing = true;
      if (dispatcher.holdsHosts() && loop.isQuiet()) await dispatcher.release(loop.run.id, endsLeftovers(loop.run));
      else state.offset = await journal.extendJournal(loop.run.id, state.offset, state.unwritten.splice(0));
      this.writing = false;
    }
  }
}

function wait(until: number | undefined, changed: () => boolean): Promise<unknown> {
  return until === undefined ? condition(changed) : condition(changed, Math.min(until - Date.now(), MAX_TIMER_MS));
}

/** Whether the history is long enough for the next execution to take over. */
function isLeaving(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength >= MAX_HISTORY_EVENTS;
}
