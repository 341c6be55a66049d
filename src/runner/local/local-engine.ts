import { join } from 'node:path';
import { hasCode, RayError } from '../../base/error.js';
import type { Actor, Verdict } from '../../machine/ask.js';
import type { Request, Resume } from '../../machine/command.js';
import { JOURNAL_FORMAT, type JournalEntry } from '../../machine/events.js';
import { askAddressed } from '../../machine/resume.js';
import { oldestAsk, type Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { liveness } from '../../process/identity.js';
import { readJournal } from '../../store/journal-reader.js';
import { JOURNAL } from '../../store/load.js';
import { isOwned } from '../../store/ownership.js';
import type { Places } from '../../store/places.js';
import { blobsOf, Store } from '../../store/store.js';
import { watchStore } from '../../store/watch.js';
import { monotonicNow, prepareAnswer } from '../answers/answer.js';
import type { DriveOptions, Engine, JournalFeed, ResumeRequest, RunHandle, Stop } from '../engine/engine.js';
import { accepted, handleOf } from '../engine/handle.js';
import { RunCache } from '../engine/run-cache.js';
import { type StandIns, StepExecutor } from '../engine/step-executor.js';
import { notifierFor } from '../notify/notifier.js';
import { type RunPlan, setupFor } from '../start/plan.js';
import { checkSettings } from '../start/settings.js';
import { Driver } from './driver.js';
import { claimOrHandOver, pause } from './hand-over.js';
import { type Claim, claimRun, openOwnedRun } from './owned-run.js';

/** Runs kept in this machine's store, each driven by whichever process has a use for it. */
export class LocalEngine implements Engine {
  readonly store: Store;
  private readonly places: Places;
  private readonly standIns: StandIns;
  private readonly cache: RunCache = new RunCache();
  private readonly driving: Map<string, { driver: Driver; stopped: Promise<Stop> }> = new Map();

  constructor(places: Places, standIns: StandIns = {}) {
    this.store = new Store(places.state);
    this.places = places;
    this.standIns = standIns;
  }

  async start(plan: RunPlan, options: DriveOptions): Promise<RunHandle> {
    const { runId, settings } = plan;
    let started: JournalEntry[] = [];
    await this.store.create(runId, async (folder) => {
      const { roots, scope } = plan.pin
        ? await (await import('../start/pin.js')).pinWorkflow(plan, folder)
        : { ...plan, ...plan.setup };
      const setup = setupFor(plan, scope, this.store, blobsOf(folder));
      const at = (this.standIns.now ?? Date.now)();
      started = [
        { seq: 1, at, type: 'run_started', format: JOURNAL_FORMAT, runId, roots, setup, settings, pace: options.pace },
      ];
      return started;
    });
    for (const entry of started) options.onEvent?.(entry, await this.state(runId));
    return this.submit(runId, { type: 'resume', settings: {}, retry: false }, options);
  }

  async resume(
    runId: string,
    { answer, settings = {}, retry }: ResumeRequest,
    options: DriveOptions,
  ): Promise<RunHandle> {
    const resume: Resume = { type: 'resume', settings: checkSettings(settings), retry };
    if (answer) resume.answer = await prepareAnswer(await this.state(runId), this.blobs(runId), answer);
    return this.submit(runId, resume, options);
  }

  async cancel(runId: string, actor: Actor, options: DriveOptions = { pace: 'pause' }): Promise<void> {
    await (await this.submit(runId, { type: 'cancel', ...actor }, options)).stopped;
  }

  async state(runId: string): Promise<Run> {
    return this.cache.read(this.store.folderOf(runId));
  }

  async ids(): Promise<string[]> {
    return this.store.ids();
  }

  journal(runId: string): JournalFeed {
    const path = join(this.store.folderOf(runId), JOURNAL);
    const cursor = { offset: 0, seq: 0 };
    return {
      async *read(): AsyncIterable<JournalEntry> {
        yield* readJournal(path, cursor);
      },
    };
  }

  blobs(runId: string): Blobs {
    return blobsOf(this.store.folderOf(runId));
  }

  async isActive(runId: string): Promise<boolean> {
    return isOwned(this.store.folderOf(runId), liveness);
  }

  async remove(runId: string): Promise<void> {
    const folder = this.store.folderOf(runId);
    const claim = await claimRun(folder).catch((error): 'unowned' | undefined => {
      // Removing runs is how a full disk is freed, and while it is full no other process can take the run either.
      if (!hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) throw error;
      return isOwned(folder, liveness) ? undefined : 'unowned';
    });
    if (!claim) throw new RayError('conflict', `run ${runId} is active. Cancel it first.`);
    try {
      this.store.remove(runId);
    } finally {
      if (claim !== 'unowned') claim.ownership.release();
    }
  }

  watch(onChange: (runId: string) => void): () => void {
    return watchStore(this.store, onChange);
  }

  async close(): Promise<void> {}

  /** Gets a request decided by the run's owner: this process if it is or can become that, else the other. */
  private async submit(runId: string, request: Request, options: DriveOptions): Promise<RunHandle> {
    const own = this.driving.get(runId);
    if (own?.driver.open) {
      const verdict = accepted(own.driver.submit(request));
      return handleOf(
        runId,
        verdict,
        own.stopped.then((stop) => ({ ...stop, verdict })),
      );
    }
    const result = await claimOrHandOver(this.store.folderOf(runId), request, options);
    if ('ownership' in result) return this.drive(runId, result, request, options);
    return handleOf(runId, result, this.succeed(runId, accepted(result), options));
  }

  private async drive(
    runId: string,
    claim: Claim,
    request: Request,
    options: DriveOptions,
    earlier?: Verdict,
  ): Promise<RunHandle> {
    const owned = openOwnedRun(this.store, runId, claim);
    const executor = new StepExecutor(owned, this.places, this.standIns);
    // A run whose steps are stood in for is a workflow's test, which no one should hear of.
    const notify = this.standIns.step ? undefined : await notifierFor(owned.run, this.blobs(runId), this.places);
    const driver = new Driver(owned, executor, options, notify);
    let verdict: Verdict;
    try {
      driver.submit({ type: 'recover' });
      const ask =
        request.type === 'resume' &&
        !earlier &&
        (askAddressed(owned.run, request.answer?.askId) ?? oldestAsk(owned.run));
      const changes = ask && (await executor.describeChanges(ask));
      verdict = driver.submit(request.type === 'resume' ? { ...request, pace: options.pace } : request);
      if (changes && verdict.kind !== 'rejected') driver.note({ kind: 'notice', text: changes });
    } catch (error) {
      await driver.abandon(error);
      throw error;
    }
    const stopped = driver.finish(earlier ?? verdict).finally(() => {
      if (this.driving.get(runId)?.driver === driver) this.driving.delete(runId);
    });
    this.driving.set(runId, { driver, stopped });
    if (verdict.kind === 'rejected') {
      driver.open = false;
      await stopped;
    }
    return handleOf(runId, accepted(verdict), stopped);
  }

  /** After a hand-over: waits for the owner to let go, then does whatever is left and reports. */
  private async succeed(runId: string, verdict: Verdict, options: DriveOptions): Promise<Stop> {
    const folder = this.store.folderOf(runId);
    const since = Date.now();
    while (!options.signal?.aborted && !options.drain?.aborted) {
      const claim = await claimRun(folder);
      if (claim)
        return (await this.drive(runId, claim, { type: 'resume', settings: {}, retry: false }, options, verdict))
          .stopped;
      const run = await this.state(runId);
      const ask = oldestAsk(run);
      // A daemon does not wind down for an ask, so its letting go may never come.
      if (ask && options.pace === 'pause' && run.pace === 'eager' && Date.now() - since > run.settings.askGraceMs) {
        if (options.shows?.(run, verdict)) await this.show(runId, ask.id, options);
        const latest = await this.state(runId);
        if (oldestAsk(latest)?.id === ask.id) return { run: latest, verdict, interrupted: false };
      }
      await pause();
    }
    return { run: await this.state(runId), verdict, interrupted: true };
  }

  private async show(runId: string, askId: string, options: DriveOptions): Promise<void> {
    const request: Request = { type: 'show', askId, tick: monotonicNow() };
    const result = await claimOrHandOver(this.store.folderOf(runId), request, { signal: options.signal });
    if ('ownership' in result) await (await this.drive(runId, result, request, options)).stopped;
  }
}
