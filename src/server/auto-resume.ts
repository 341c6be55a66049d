import { messageOf } from '../base/error.js';
import type { Daemon } from './daemon.js';
import type { RunSummary } from './run-index.js';
import { setAside } from './set-aside.js';

/** Timers do not count the time that a machine sleeps, so the clock is read at least this often. */
const LONGEST_SLEEP_MS = 60_000;
/** When another process owns a run with a due timer, check again after this long, in case it was killed. */
const RECHECK_MS = 1000;
const FAULT_PAUSE_MS = 30_000;

/** Resumes the daemon's interrupted runs, and from then on each of its runs whose timer is due. */
export async function resumeDueRuns(daemon: Daemon): Promise<void> {
  const interrupted: RunSummary[] = [];
  for (const run of daemon.runs.all()) {
    if (run.own && run.hasWork && !(await daemon.engine.isActive(run.id))) interrupted.push(run);
  }
  const aside = setAside(daemon, interrupted);
  const timer = new ResumeTimer(daemon, aside);
  for (const run of interrupted) timer.overdue.add(run.id);
  daemon.runs.onChange(({ after }) => after && timer.schedule(after));
  daemon.onShutdown(() => timer.stop());
  void timer.resumeDue();
}

class ResumeTimer {
  /** Interrupted runs, which are resumed without waiting for a timer. */
  readonly overdue: Set<string> = new Set();
  private readonly notBefore: Map<string, number> = new Map();
  private readonly resuming: Set<string> = new Set();
  private timer?: NodeJS.Timeout;
  private timerAt: number = Number.POSITIVE_INFINITY;

  constructor(
    private readonly daemon: Daemon,
    private readonly aside: Map<string, number>,
  ) {}

  schedule(run: RunSummary): void {
    const at = this.dueAt(run);
    if (at === undefined || at >= this.timerAt || this.daemon.draining.aborted) return;
    this.timerAt = at;
    this.setTimer();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timerAt = Number.POSITIVE_INFINITY;
  }

  async resumeDue(): Promise<void> {
    this.stop();
    const now = Date.now();
    for (const [runId, at] of this.notBefore) if (at <= now) this.notBefore.delete(runId);
    const runs = this.daemon.runs.all();
    const due = runs.filter((run) => (this.dueAt(run) ?? Number.POSITIVE_INFINITY) <= now);
    for (const run of due) this.resuming.add(run.id);
    for (const run of runs) this.schedule(run);
    for (const run of due) if (!this.daemon.draining.aborted) await this.resume(run.id);
  }

  /** A timer that fires early only reads the clock and is set again, however many runs wait. */
  private setTimer(): void {
    clearTimeout(this.timer);
    const ms = Math.max(0, Math.min(this.timerAt - Date.now(), LONGEST_SLEEP_MS));
    this.timer = setTimeout(() => (Date.now() < this.timerAt ? this.setTimer() : void this.resumeDue()), ms);
  }

  private dueAt(run: RunSummary): number | undefined {
    if (!run.own || this.resuming.has(run.id) || this.aside.get(run.id) === run.seq) return undefined;
    const at = this.overdue.has(run.id) && run.hasWork ? 0 : run.nextTimerAt;
    return at === undefined ? undefined : Math.max(at, this.notBefore.get(run.id) ?? 0);
  }

  private async resume(runId: string): Promise<void> {
    const { daemon } = this;
    try {
      // An owner fires the timers itself.
      if (!(await daemon.engine.isActive(runId))) await daemon.resume(runId, { retry: false });
      this.overdue.delete(runId);
      const now = Date.now();
      if ((daemon.runs.get(runId)?.nextTimerAt ?? now) < now) this.notBefore.set(runId, now + RECHECK_MS);
    } catch (error) {
      daemon.log(`${runId} could not go on: ${messageOf(error)}`);
      this.notBefore.set(runId, Date.now() + FAULT_PAUSE_MS);
      await daemon.runs.refresh(runId);
    }
    this.resuming.delete(runId);
    const run = daemon.runs.get(runId);
    if (run) this.schedule(run);
  }
}
