import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RayError } from '../../base/error.js';
import { isBusy } from '../../machine/advance.js';
import { apply } from '../../machine/apply.js';
import type { Verdict } from '../../machine/ask.js';
import type { Request } from '../../machine/command.js';
import { isAtRest } from '../../machine/loop.js';
import type { Run } from '../../machine/run.js';
import type { DriveOptions, Stop } from '../../runner/engine/engine.js';
import { followRemoteRun, relayEntry } from '../../runner/engine/follower.js';
import { type Cursor, readJournal } from '../../store/journal-reader.js';
import { JOURNAL, loadRun } from '../../store/load.js';
import { blobsOf } from '../../store/store.js';
import type { Reply } from '../contract.js';
import { isLocked } from '../run-lock.js';
import type { LazyClient } from './lazy-client.js';

const MAX_POLL_MS = 250;
/** After this long with no new entry, the server is asked whether one can still come. */
const CHECK_MS = 3000;
const HALT_MS = 20_000;

interface Context {
  temporal: LazyClient;
  warn(message: string): void;
  /** Aborts when the engine is closed. */
  closed: AbortSignal;
}

/** One caller's connection to one run: it sends requests through Temporal, and reads the shared journal. */
export class RunClient {
  readonly run: Run;
  private readonly cursor: Cursor;
  /** The inode of the journal that `cursor` belongs to. An import puts another file in its place. */
  private readonly inode: bigint | undefined;
  private changedAt: number = Date.now();
  private checkedAt: number = Date.now();
  private joined = false;
  /** The last entry that a request of ours led to. */
  private awaited = 0;

  constructor(
    private readonly folder: string,
    private readonly context: Context,
    private readonly options: DriveOptions,
  ) {
    this.inode = inodeOf(folder);
    ({ run: this.run, cursor: this.cursor } = loadRun(folder));
  }

  /** Resolves once the journal has what the request led to, so that whoever reads it next sees that. */
  async send(request: Request): Promise<Verdict> {
    const { signal } = this.options;
    const client = await this.context.temporal.get();
    await this.waitForLock();
    const reply = await client.send(this.run.id, request, signal);
    if (request.type === 'resume') this.joined = reply.joined;
    this.awaited = reply.after;
    await this.reach(reply, signal);
    return reply.verdict;
  }

  follow(verdict: Verdict): Promise<Stop> {
    const { run, options, context } = this;
    const wait = async (): Promise<Stop | undefined> => {
      const open = await this.wait();
      if (open && !context.closed.aborted) return undefined;
      // The caller whose run this was has halted it, or someone has terminated its Temporal workflow.
      if (!this.joined || context.closed.aborted) return { run, verdict, interrupted: run.ending === undefined };
      await this.send({ type: 'resume', settings: {}, retry: false, pace: options.pace });
    };
    const remote = {
      read: this.read.bind(this),
      hasStopped: (): boolean => run.seq >= this.awaited && isAtRest(run, Date.now()),
      wait,
      // A draining daemon leaves its runs to the cluster.
      interrupt: async (): Promise<void> =>
        options.drain?.aborted || this.joined || this.read().ending ? undefined : this.halt(),
    };
    return followRemoteRun(remote, { verdict, options, blobs: blobsOf(this.folder), send: this.send.bind(this) });
  }

  private async waitForLock(): Promise<void> {
    const { options, context } = this;
    const locked = (): boolean => isLocked(context.temporal.shared.store, this.run.id);
    if (!locked()) return;
    options.onHandOver?.();
    while (locked() && !options.signal?.aborted && !context.closed.aborted) await sleep(MAX_POLL_MS);
    this.refuseIfReplaced();
  }

  /** A request was checked against the copy that is gone, and its files were stored there. */
  private refuseIfReplaced(): void {
    if (inodeOf(this.folder) === this.inode) return;
    const cause = `run ${this.run.id} was imported over or removed meanwhile, so this request is not confirmed.`;
    throw new RayError('conflict', `${cause} See where the run stands, and send it again if it still applies.`);
  }

  private async halt(): Promise<void> {
    const limit = AbortSignal.timeout(HALT_MS);
    try {
      const client = await this.context.temporal.get();
      await this.reach(await client.send(this.run.id, { type: 'halt' }, limit), limit);
      while (isBusy(this.run) && !limit.aborted && (await this.wait())) this.read();
      limit.throwIfAborted();
    } catch {
      this.context.warn(`no worker confirmed the stop, so ${this.run.id} may go on. "ray cancel" ends it.`);
    }
  }

  private async reach({ after }: Reply, signal?: AbortSignal): Promise<void> {
    this.refuseIfReplaced();
    this.read();
    while (this.run.seq < after && !signal?.aborted && !this.context.closed.aborted) {
      const open = await this.wait();
      this.refuseIfReplaced();
      this.read();
      if (!open && this.run.seq < after) throw terminated(this.run.id);
    }
  }

  private read(): Run {
    const { run, options } = this;
    // A daemon's first call is already told of these.
    const onEvent = !this.joined || options.pace === 'pause' ? options.onEvent : undefined;
    for (const entry of readJournal(join(this.folder, JOURNAL), this.cursor)) {
      apply(run, entry);
      this.changedAt = Date.now();
      relayEntry(entry, run, blobsOf(this.folder), onEvent);
    }
    return run;
  }

  /** Sleeps a little. False if the run's Temporal workflow has closed with nothing more to read. */
  private async wait(): Promise<boolean> {
    await sleep(Math.min(10 + (Date.now() - this.changedAt) / 20, MAX_POLL_MS));
    if (Date.now() - Math.max(this.changedAt, this.checkedAt) < CHECK_MS) return true;
    const client = await this.context.temporal.get();
    await client.checkWorkers();
    const open = await client.isOpen(this.run.id).catch(() => true);
    const { seq } = this.run;
    this.checkedAt = Date.now();
    this.read();
    return open || this.run.seq > seq;
  }
}

function inodeOf(runFolder: string): bigint | undefined {
  return statSync(join(runFolder, JOURNAL), { bigint: true, throwIfNoEntry: false })?.ino;
}

function terminated(runId: string): RayError {
  const wayOut = `Send it again with: ray --resume ${runId}`;
  return new RayError('unavailable', `the Temporal workflow was ended before the journal had the request. ${wayOut}`);
}
