import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { Note } from '../../machine/events.js';
import type { StepFault, StepOutcome, StepRequest } from '../../machine/step.js';
import type { Host, Job, Progress } from '../contract.js';
import { onHost, startOn, wasNeverTaken } from './hosts.js';

/** Temporal allows 2,000 pending activities, and stopping a step takes a second one. */
const MAX_OPEN_STEPS = 900;
/** Each start may carry 32 KiB, and the commands of one workflow task must fit in 4 MB. */
const MAX_STARTS = 100;
const INTERRUPTED: Progress = { notes: [], outcome: { type: 'interrupted', record: {} } };

/** A step that the machine has started and whose outcome it awaits. */
export interface OpenStep {
  agentId: string;
  stepId: string;
  job?: Job;
  /** How many of its notes have arrived. */
  seen: number;
  stop: boolean;
}

export interface DispatcherState {
  /** The steps whose outcome is awaited. */
  flights: OpenStep[];
  /** Where each agent's last step ran, or each worktree's. */
  homes: [agentId: string, host: Host][];
  /** The hosts that may have processes of this run. */
  used: Host[];
}

interface Owner {
  /** Whether the history is long enough for the next execution to take over. */
  isLeaving(): boolean;
  requestFor(agentId: string): StepRequest;
  onNotes(agentId: string, notes: Note[]): void;
  onOutcome(step: OpenStep, outcome: StepOutcome): void;
}

/** Gets each step executed on a worker, and keeps an agent on the worker that it has. */
export class Dispatcher {
  readonly fault: Promise<never>;
  private readonly steps: Set<OpenStep> = new Set();
  private readonly homes: Map<string, Host>;
  private readonly used: Map<string, Host>;
  private readonly starts: Set<CancellationScope> = new Set();
  private readonly seeking: Set<string> = new Set();
  private jobs = 0;
  private releasing = false;
  private fail: (error: unknown) => void = (): void => {};

  constructor(
    state: DispatcherState | undefined,
    private readonly owner: Owner,
  ) {
    this.homes = new Map(state?.homes);
    this.used = new Map(state?.used.map((host) => [host.host, host]));
    this.fault = new Promise((_, reject) => (this.fail = reject));
    for (const step of state?.flights ?? []) this.track(step);
    // A start that no worker has taken may wait for hours, so it is withdrawn, and made again by the next execution.
    condition(owner.isLeaving).then(() => this.withdrawStarts(), this.fail);
  }

  start(agentId: string, stepId: string): void {
    this.track({ agentId, stepId, seen: 0, stop: false });
  }

  stopAll(): void {
    for (const step of this.steps) step.stop = true;
    this.withdrawStarts();
  }

  isIdle(): boolean {
    return this.steps.size === 0;
  }

  holdsHosts(): boolean {
    return this.used.size > 0;
  }

  canHandOver(): boolean {
    return this.starts.size === 0;
  }

  state(): DispatcherState {
    return { flights: [...this.steps], homes: [...this.homes], used: [...this.used.values()] };
  }

  /** No step starts meanwhile, since it would be ended too. */
  async release(runId: string, end: boolean): Promise<void> {
    const hosts = [...this.used.values()];
    this.used.clear();
    this.releasing = true;
    await Promise.all(
      hosts.map((host) =>
        onHost(host)
          .releaseRun(runId, end)
          .catch(() => this.forget(host)),
      ),
    );
    this.releasing = false;
  }

  private track(step: OpenStep): void {
    this.steps.add(step);
    if (step.job) this.jobs += 1;
    this.dispatch(step).catch(this.fail);
  }

  private async dispatch(step: OpenStep): Promise<void> {
    while (this.steps.has(step)) await (step.job ? this.follow(step, step.job) : this.schedule(step));
  }

  private receive(step: OpenStep, { notes, outcome }: Progress): void {
    step.seen += notes.length;
    this.owner.onNotes(step.agentId, notes);
    if (!outcome) return;
    this.steps.delete(step);
    if (step.job) this.jobs -= 1;
    // A worker that is shutting down interrupts its steps.
    if (outcome.type === 'interrupted' && step.job && !step.stop) this.forget(step.job);
    this.owner.onOutcome(step, outcome);
  }

  private async schedule(step: OpenStep): Promise<void> {
    const due = (): boolean => step.stop || this.hasRoom();
    while (!due()) await condition(due);
    if (step.stop) return this.receive(step, INTERRUPTED);
    const request = this.owner.requestFor(step.agentId);
    const key = request.workspace?.name ?? step.agentId;
    const home = this.homes.get(key);
    // Agents that share a worktree must share its worker, so the rest wait until the first has found one.
    if (!home && this.seeking.has(key)) return condition(() => !this.seeking.has(key));
    if (!home && request.workspace) this.seeking.add(key);
    const scope = new CancellationScope();
    this.starts.add(scope);
    try {
      const { job, ...progress } = await scope.run(() => startOn(home, request));
      const host = { host: job.host, patienceMs: job.patienceMs };
      step.job = job;
      this.jobs += 1;
      this.homes.set(key, host);
      this.used.set(job.host, host);
      this.receive(step, progress);
    } catch (error) {
      if (isCancellation(error)) return;
      if (!home || !wasNeverTaken(error)) return this.lose(step, home);
      this.forget(home);
    } finally {
      this.starts.delete(scope);
      if (!home) this.seeking.delete(key);
    }
  }

  private withdrawStarts(): void {
    for (const scope of this.starts) scope.cancel();
  }

  private hasRoom(): boolean {
    const { size } = this.starts;
    return size < MAX_STARTS && size + this.jobs < MAX_OPEN_STEPS && !this.releasing && !this.owner.isLeaving();
  }

  private async follow(step: OpenStep, job: Job): Promise<void> {
    // Temporal refuses a continue-as-new while results keep arriving, so the next execution follows it instead.
    if (this.owner.isLeaving()) await condition(() => !this.owner.isLeaving());
    const { seen, stop } = step;
    const following = onHost(job)
      .followStep(job.id, seen, stop)
      .catch(() => undefined);
    let settled = false;
    following.then(() => (settled = true));
    await condition(() => settled || step.stop !== stop);
    if (!settled) return;
    const progress = await following;
    if (progress) this.receive(step, progress);
    else this.lose(step, job);
  }

  /** The machine tries the step again after a back-off, and gives up on one that brings down each worker it reaches. */
  private lose(step: OpenStep, host: Host | undefined): void {
    if (host) this.forget(host);
    if (step.stop) {
      this.receive(step, INTERRUPTED);
      return;
    }
    const { state } = this.owner.requestFor(step.agentId);
    const message = `${state}: its worker${host ? ` (${host.host})` : ''} stopped answering.`;
    const fault: StepFault = { code: 'worker_lost', message, retry: 'back-off' };
    this.receive(step, { notes: [], outcome: { type: 'failed', fault, record: {} } });
  }

  private forget({ host }: Host): void {
    this.used.delete(host);
    for (const [agentId, home] of this.homes) if (home.host === host) this.homes.delete(agentId);
  }
}
