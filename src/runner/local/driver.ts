import { setMaxListeners } from 'node:events';
import type { Verdict } from '../../machine/ask.js';
import type { Command } from '../../machine/command.js';
import { askOpenedBy, type JournalEntry, MAX_NOTE_LENGTH, type Note } from '../../machine/events.js';
import { applyAll, decideAndApply, isAtRest } from '../../machine/loop.js';
import { oldestAsk, type Run } from '../../machine/run.js';
import { requestFor } from '../../machine/step-request.js';
import { serveMailbox } from '../../store/mailbox.js';
import { blobsOf } from '../../store/store.js';
import { monotonicNow } from '../answers/answer.js';
import { stageAsks } from '../answers/ask-files.js';
import type { DriveOptions, Stop } from '../engine/engine.js';
import type { StepExecutor } from '../engine/step-executor.js';
import type { Notifier } from '../notify/enqueue.js';
import type { OwnedRun } from './owned-run.js';

const POLL_MS = 50;

/** The loop of a run that this process owns: decide, record, do. */
export class Driver {
  /** Whether it still takes commands. */
  open = true;
  private readonly owned: OwnedRun;
  private readonly executor: StepExecutor;
  private readonly options: DriveOptions;
  private readonly notify: Notifier | undefined;
  private readonly steps: AbortController = new AbortController();
  private inFlight = 0;
  private fault: { error: unknown } | undefined;
  private wake: () => void = (): void => {};

  constructor(owned: OwnedRun, executor: StepExecutor, options: DriveOptions, notify?: Notifier) {
    this.owned = owned;
    this.executor = executor;
    this.options = options;
    this.notify = notify;
    setMaxListeners(0, this.steps.signal);
  }

  /** Records what a command leads to, and all that can follow at once, in one write. Then acts on it. */
  submit(command: Command): Verdict {
    return this.guard(() => {
      const goOn = this.open && !this.isStopping();
      const { entries, verdict } = decideAndApply(this.owned.run, command, this.executor.now(), goOn);
      for (const entry of entries) this.notify?.hold(entry, this.owned.folder);
      this.owned.journal.append(entries);
      for (const entry of entries) this.act(entry);
      return verdict;
    });
  }

  note(note: Note, agentId?: string): void {
    if (this.owned.run.ending) return;
    this.guard(() => {
      const entries = applyAll(this.owned.run, [{ type: 'note', at: this.executor.now(), agentId, ...note }]);
      this.owned.journal.append(entries.map((entry) => ({ ...entry, text: note.text.slice(0, MAX_NOTE_LENGTH) })));
      for (const entry of entries) this.act(entry);
    });
  }

  /** Drives the run until it stops, then lets it go. */
  async finish(verdict: Verdict): Promise<Stop> {
    const { run, supervisor } = this.owned;
    const { signal, shows } = this.options;
    const poll = setInterval(() => this.quietly(() => this.poll()), POLL_MS);
    const interrupt = (): void => this.steps.abort();
    signal?.addEventListener('abort', interrupt);
    try {
      while (!this.isDone(run, verdict)) await new Promise<void>((resolve) => (this.wake = resolve));
      this.open = false;
      clearInterval(poll);
      await this.executor.close();
      // Nothing stays running during a pause. What a completed run left in the background, it meant to.
      if (run.ending?.status !== 'completed') await supervisor.endAll();
      if (this.fault) throw this.fault.error;
      const interrupted = run.ending === undefined && this.isStopping();
      const ask = interrupted || verdict.kind === 'rejected' ? undefined : oldestAsk(run);
      const warning = ask && stageAsks(run, run.asks.values(), blobsOf(this.owned.folder));
      if (ask && shows?.(run, verdict)) this.submit({ type: 'show', askId: ask.id, tick: monotonicNow() });
      return { run, verdict, interrupted, warning };
    } finally {
      signal?.removeEventListener('abort', interrupt);
      this.owned.close(!this.fault);
    }
  }

  /** Ends whatever has started and lets the run go, when `finish` will not be called. Throws `error`. */
  abandon(error: unknown): Promise<Stop> {
    this.fault ??= { error };
    this.steps.abort();
    return this.finish({ kind: 'none' });
  }

  private isStopping(): boolean {
    return Boolean(this.options.signal?.aborted || this.options.drain?.aborted);
  }

  private isDone(run: Run, verdict: Verdict): boolean {
    if (this.inFlight > 0) return false;
    if (this.fault || this.isStopping() || verdict.kind === 'rejected') return true;
    return isAtRest(run, this.executor.now());
  }

  private poll(): void {
    serveMailbox(this.owned.folder, (request) => this.submit(request));
    if ((this.owned.run.nextTimerAt ?? Number.POSITIVE_INFINITY) <= this.executor.now())
      this.submit({ type: 'advance' });
  }

  private act(entry: JournalEntry): void {
    const { run } = this.owned;
    const ask = run.asks.get(askOpenedBy(entry)?.askId ?? '');
    if (ask) stageAsks(run, [ask], blobsOf(this.owned.folder));
    this.notify?.(entry);
    this.options.onEvent?.(entry, run);
    if (entry.type === 'run_cancelled') this.steps.abort();
    if (entry.type === 'step_started') void this.perform(entry.agentId, entry.stepId);
  }

  private async perform(agentId: string, stepId: string): Promise<void> {
    this.inFlight += 1;
    const onNote = (note: Note): void => this.quietly(() => this.note(note, agentId));
    const outcome = await this.executor.execute(requestFor(this.owned.run, agentId), this.steps.signal, onNote);
    this.inFlight -= 1;
    this.quietly(() => this.submit({ type: 'outcome', agentId, stepId, outcome }));
  }

  /** After a fault `run` may be ahead of the journal, so nothing more is decided from it. */
  private guard<Result>(work: () => Result): Result {
    try {
      if (this.fault) throw this.fault.error;
      return work();
    } catch (error) {
      this.fault ??= { error };
      this.steps.abort();
      throw error;
    } finally {
      this.wake();
    }
  }

  /** For work that has no caller to throw to. `finish` reports the fault. */
  private quietly(work: () => void): void {
    try {
      this.guard(work);
    } catch {}
  }
}
