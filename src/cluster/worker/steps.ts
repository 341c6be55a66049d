import { randomUUID } from 'node:crypto';
import { activityInfo, heartbeat } from '@temporalio/activity';
import { messageOf } from '../../base/error.js';
import type { Note } from '../../machine/events.js';
import type { StepOutcome, StepRequest } from '../../machine/step.js';
import { failed } from '../../steps/failure.js';
import type { Store } from '../../store/store.js';
import type { Host, Job, Progress, StepActivities } from '../contract.js';
import { RunningJob } from './job.js';
import { type Holder, withLease } from './lease.js';
import { openSession, type RunSession, type WorkerContext } from './run-session.js';
import type { Slots } from './slots.js';

const FOLLOW_MS = 60_000;

/** The steps on this worker. */
export class Steps {
  private readonly jobs: Map<string, { runId: string; job: RunningJob }> = new Map();
  private readonly sessions: Map<string, RunSession> = new Map();
  private closing = false;

  constructor(
    private readonly host: Host,
    private readonly store: Store,
    private readonly slots: Slots,
    private readonly workerContext: WorkerContext,
  ) {}

  activities(): StepActivities {
    return {
      startStep: this.start.bind(this),
      followStep: (id: string, seen: number, stop: boolean): Promise<Progress | undefined> =>
        this.withHeartbeat(this.follow(id, seen, stop)),
      releaseRun: (runId: string, end: boolean): Promise<void> => this.withHeartbeat(this.release(runId, end)),
    };
  }

  /** Call it now and then. */
  endAbandoned(): void {
    const { patienceMs } = this.host;
    for (const [id, { runId, job }] of this.jobs) {
      if (!job.isAbandoned(patienceMs)) continue;
      this.jobs.delete(id);
      if (job.isDone()) continue;
      job.stop();
      // The workflow has forgotten this worker, and will not release it.
      const wanted = [...this.jobs.values()].some((other) => other.runId === runId && other.job.isFollowed(patienceMs));
      if (!wanted) this.release(runId, true).catch(() => {});
    }
  }

  /** Interrupts every step, and any that still arrives, so that each goes to another worker. */
  async close(): Promise<void> {
    this.closing = true;
    for (const { job } of this.jobs.values()) job.stop();
    await Promise.all([...this.jobs.values()].map(({ job }) => job.done));
    await Promise.all([...this.sessions.keys()].map((runId) => this.release(runId, true)));
  }

  private async start(request: StepRequest): Promise<Progress & { job: Job }> {
    const id = randomUUID();
    const onLost = (): void => job.replace();
    const job = new RunningJob((signal, onNote) => this.execute(request, { signal, onLost }, onNote));
    const occupy = (): void => {
      this.slots.claim();
      void job.done.then(() => this.slots.unclaim());
    };
    // On the common queue the activity's own slot stands for the step until it returns.
    const common = activityInfo().taskQueue !== this.host.host;
    this.jobs.set(id, { runId: request.runId, job });
    if (!common) occupy();
    const progress = await job.news(0, 0);
    if (progress.outcome) this.jobs.delete(id);
    else if (common) occupy();
    return { ...progress, job: { ...this.host, id } };
  }

  private async follow(id: string, seen: number, stop: boolean): Promise<Progress | undefined> {
    const job = this.jobs.get(id)?.job;
    if (stop) job?.stop();
    return job?.news(seen, FOLLOW_MS);
  }

  private async release(runId: string, end: boolean): Promise<void> {
    const session = this.sessions.get(runId);
    this.sessions.delete(runId);
    await session?.close(end);
  }

  private async execute(request: StepRequest, holder: Holder, onNote: (note: Note) => void): Promise<StepOutcome> {
    const { runId, stepId, state } = request;
    const { signal } = holder;
    if (this.closing) return { type: 'interrupted', record: {} };
    try {
      const folder = this.store.folderOf(runId);
      const session = this.sessions.get(runId) ?? openSession(folder, request, this.workerContext);
      this.sessions.set(runId, session);
      const work = (): Promise<StepOutcome> =>
        this.slots.run(() => session.executor.execute(request, signal, onNote), signal);
      return await withLease(folder, stepId, holder, work);
    } catch (error) {
      if (signal.aborted) return { type: 'interrupted', record: {} };
      return failed({ code: 'step_failed', message: `${state}: ${messageOf(error)}`, retry: 'back-off' });
    }
  }

  private async withHeartbeat<Result>(work: Promise<Result>): Promise<Result> {
    const timer = setInterval(() => heartbeat(), this.host.patienceMs / 8);
    try {
      return await work;
    } finally {
      clearInterval(timer);
    }
  }
}
