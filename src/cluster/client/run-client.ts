import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RayError } from '../../base/error.js';
import { isBusy } from '../../machine/advance.js';
import { apply } from '../../machine/apply.js';
import type { Ask, Verdict } from '../../machine/ask.js';
import type { Request } from '../../machine/command.js';
import { askOpenedBy } from '../../machine/events.js';
import { isAtRest } from '../../machine/loop.js';
import { oldestAsk, type Run } from '../../machine/run.js';
import { monotonicNow } from '../../runner/answers/answer.js';
import { stageAsks } from '../../runner/answers/ask-files.js';
import type { DriveOptions, Stop } from '../../runner/engine/engine.js';
import { type Cursor, readJournal } from '../../store/journal-reader.js';
import { JOURNAL, loadRun } from '../../store/load.js';
import { blobsOf } from '../../store/store.js';
import type { Reply } from '../contract.js';
import type { LazyClient } from './lazy-client.js';

const MAX_POLL_MS = 250;
/** After this long with no news, the server is asked whether anything can bring some. */
const CHECK_MS = 3000;
const HALT_MS = 20_000;

interface Context {
  line: LazyClient;
  warn(message: string): void;
  /** Aborts when the engine is closed. */
  closed: AbortSignal;
}

/** Stays with a run for one caller: sends its request, then reads the journal until the run stops. */
export class RunClient {
  readonly run: Run;
  private readonly folder: string;
  private readonly cursor: Cursor;
  private readonly context: Context;
  private readonly options: DriveOptions;
  private newsAt: number = Date.now();
  private checkedAt: number = Date.now();
  private joined = false;
  /** The last entry that a request of ours led to. */
  private awaited = 0;

  constructor(folder: string, context: Context, options: DriveOptions) {
    ({ run: this.run, cursor: this.cursor } = loadRun(folder));
    this.folder = folder;
    this.context = context;
    this.options = options;
  }

  /** Resolves once the journal has what the request led to, so that whoever reads it next sees that. */
  async request(request: Request): Promise<Verdict> {
    const { signal } = this.options;
    const link = await this.context.line.link();
    const reply = await link.send(this.run.id, request, signal);
    if (request.type === 'resume') this.joined = reply.joined;
    this.awaited = reply.after;
    await this.reach(reply, signal);
    return reply.verdict;
  }

  async finish(verdict: Verdict): Promise<Stop> {
    const { run, options } = this;
    const since = Date.now();
    for (;;) {
      this.read();
      if (run.ending && run.seq >= this.awaited) return { run, verdict, interrupted: false };
      if (options.signal?.aborted || options.drain?.aborted || this.context.closed.aborted) break;
      const ask = oldestAsk(run);
      // A daemon does not wind down for an ask, so a caller that joined its run may never see it rest.
      const waited = options.pace === 'pause' && run.pace === 'eager' && Date.now() - since > run.settings.askGraceMs;
      if (isAtRest(run, Date.now()) || (ask && waited)) {
        const warning = stageAsks(run, run.asks.values(), blobsOf(this.folder));
        if (!ask || (await this.present(ask, verdict, waited))) return { run, verdict, interrupted: false, warning };
      } else if (!(await this.wait())) {
        // The caller whose run this was has halted it, or someone has terminated its Temporal workflow.
        if (!this.joined) return { run, verdict, interrupted: true };
        await this.request({ type: 'resume', settings: {}, retry: false, pace: options.pace });
      }
    }
    // A draining daemon leaves its runs to the cluster.
    if (options.signal?.aborted && !options.drain?.aborted && !this.joined) await this.halt();
    return { run, verdict, interrupted: run.ending === undefined };
  }

  /** Whether the ask is still the one to report, now that its files are in place and it is recorded as shown. */
  private async present(ask: Ask, verdict: Verdict, whileBusy: boolean): Promise<boolean> {
    const { run } = this;
    if (!this.options.shows?.(run, verdict) || run.lastShown === ask.id) return true;
    await this.request({ type: 'show', askId: ask.id, tick: monotonicNow() });
    return oldestAsk(run) === ask && run.lastShown === ask.id && (whileBusy || !isBusy(run));
  }

  private async halt(): Promise<void> {
    const limit = AbortSignal.timeout(HALT_MS);
    try {
      const link = await this.context.line.link();
      await this.reach(await link.send(this.run.id, { type: 'halt' }, limit), limit);
      while (isBusy(this.run) && !limit.aborted && (await this.wait())) this.read();
      limit.throwIfAborted();
    } catch {
      this.context.warn(`no worker confirmed the stop, so ${this.run.id} may go on. "ray cancel" ends it.`);
    }
  }

  private async reach({ after }: Reply, signal?: AbortSignal): Promise<void> {
    this.read();
    while (this.run.seq < after && !signal?.aborted && !this.context.closed.aborted) {
      const open = await this.wait();
      this.read();
      if (!open && this.run.seq < after) throw terminated(this.run.id);
    }
  }

  private read(): void {
    const { run, options } = this;
    for (const entry of readJournal(join(this.folder, JOURNAL), this.cursor)) {
      apply(run, entry);
      this.newsAt = Date.now();
      const ask = run.asks.get(askOpenedBy(entry)?.askId ?? '');
      if (ask) stageAsks(run, [ask], blobsOf(this.folder));
      // A daemon's first call is already told of these.
      if (!this.joined || options.pace === 'pause') options.onEvent?.(entry, run);
    }
  }

  /** Sleeps a little. False if the run's Temporal workflow has closed with nothing more to read. */
  private async wait(): Promise<boolean> {
    await sleep(Math.min(10 + (Date.now() - this.newsAt) / 20, MAX_POLL_MS));
    if (Date.now() - Math.max(this.newsAt, this.checkedAt) < CHECK_MS) return true;
    const link = await this.context.line.link();
    await link.checkWorkers();
    const open = await link.isOpen(this.run.id).catch(() => true);
    const { seq } = this.run;
    this.checkedAt = Date.now();
    this.read();
    return open || this.run.seq > seq;
  }
}

function terminated(runId: string): RayError {
  const wayOut = `Send it again with: ray --resume ${runId}`;
  return new RayError('unavailable', `the Temporal workflow was ended before the journal had the request. ${wayOut}`);
}
