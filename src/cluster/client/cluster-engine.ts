import { hasCode } from '../../base/error.js';
import type { Request } from '../../machine/command.js';
import { decide } from '../../machine/decide.js';
import { isAtRest } from '../../machine/loop.js';
import { type DriveOptions, Engine, type RunHandle } from '../../runner/engine/engine.js';
import { accepted, handleOf } from '../../runner/engine/handle.js';
import type { PinnedWorkflow, RunPlan } from '../../runner/start/plan.js';
import { watchMarks } from '../changes.js';
import { lockRun } from '../run-lock.js';
import type { LazyClient } from './lazy-client.js';
import { RunClient } from './run-client.js';

/** Runs whose loop turns in Temporal. Every change goes through the server; reading needs only the shared journals. */
export class ClusterEngine extends Engine {
  private readonly closing: AbortController = new AbortController();

  constructor(
    private readonly temporal: LazyClient,
    private readonly warn: (message: string) => void,
  ) {
    super(temporal.shared.store);
  }

  async isActive(runId: string): Promise<boolean> {
    const run = await this.state(runId);
    const unstarted = run.ready.prompt.size + run.ready.script.size > 0 && run.asks.size === 0 && !run.ending;
    if (!unstarted && isAtRest(run, Date.now())) return false;
    const { seq } = run;
    // One that has ended while the server was being asked was active, and is not to be taken for interrupted.
    return (await (await this.temporal.get()).isOpen(runId)) || (await this.state(runId)).seq > seq;
  }

  watch(onChange: (runId: string) => void): () => void {
    return watchMarks(this.store, onChange);
  }

  override async unload(runId: string): Promise<void> {
    await (await this.temporal.get()).terminate(runId);
  }

  override announce(runId: string): void {
    this.store.markActive(runId);
  }

  override async close(): Promise<void> {
    this.closing.abort();
    await this.temporal.close();
  }

  protected async placeWorkflow(plan: RunPlan): Promise<PinnedWorkflow> {
    // A server that refuses us leaves no run behind.
    await this.temporal.get();
    return this.temporal.shared.pin(plan, this.warn);
  }

  protected async lock(runId: string): Promise<(() => void) | undefined> {
    // Throws for an unknown run, before its id becomes part of a path.
    this.store.folderOf(runId);
    const release = lockRun(this.store, runId);
    if (!release) return undefined;
    let active = true;
    try {
      // A run whose journal cannot be read must still be removable.
      active = await this.isActive(runId).catch((error) => (hasCode(error, 'damaged') ? false : Promise.reject(error)));
      return active ? undefined : release;
    } finally {
      if (active) release();
    }
  }

  protected async submit(runId: string, given: Request, options: DriveOptions): Promise<RunHandle> {
    const request = given.type === 'resume' ? { ...given, pace: options.pace } : given;
    const context = { temporal: this.temporal, warn: this.warn, closed: this.closing.signal };
    const client = new RunClient(this.store.folderOf(runId), context, options);
    const { run } = client;
    // Nothing can change a run that is over for good, so it needs no worker, and outlasts Temporal's retention.
    const over = run.ending !== undefined && run.ending.status !== 'failed';
    if (!over) void (await this.temporal.get()).checkWorkers();
    const verdict = accepted(over ? decide(run, request, Date.now()).verdict : await client.send(request));
    return handleOf(runId, verdict, client.follow(verdict));
  }
}
