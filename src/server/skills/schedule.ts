import { libraryFor } from '../../runner/skills/library.js';
import { routinesFor } from '../../runner/skills/routines.js';
import type { LibrarySkill } from '../../skills/format/skill.js';
import type { RunFacts } from '../../skills/routines/budget.js';
import type { PlannedRun, RoutineHost, RunOrder } from '../../skills/routines/firing.js';
import { Scheduler } from '../../skills/routines/scheduler.js';
import { readState, updateState } from '../../skills/routines/state.js';
import { inheritedEnvironment } from '../../steps/environment.js';
import type { Daemon } from '../daemon.js';
import { FolderWatch } from '../folder-watch.js';
import type { RunChange, RunSummary } from '../run-index.js';
import { limitRun, planSkill } from './start.js';

const schedules: WeakMap<Daemon, Schedule> = new WeakMap();

/** The background job. */
export function fireRoutines(daemon: Daemon): void {
  const schedule = scheduleOf(daemon);
  schedule.wake();
  daemon.onShutdown(() => schedule.close());
}

/** The one that the job and the routes share. */
export function scheduleOf(daemon: Daemon): Schedule {
  const schedule = schedules.get(daemon) ?? new Schedule(daemon);
  schedules.set(daemon, schedule);
  return schedule;
}

/** Gives the scheduler the real clock, one timer while a routine is enabled, and the daemon's runs. */
export class Schedule {
  readonly host: RoutineHost;
  readonly scheduler: Scheduler;
  private readonly watch: FolderWatch = new FolderWatch(() => this.wake());
  private timer?: NodeJS.Timeout;

  constructor(daemon: Daemon) {
    this.host = {
      library: libraryFor(daemon.places, daemon.project, { warn: daemon.log }),
      settings: routinesFor(daemon.config),
      ...{ env: inheritedEnvironment(process.env), signal: daemon.draining, now: Date.now, log: daemon.log },
      plan: (order: RunOrder): Promise<PlannedRun> => planSkill(daemon, order),
      limit: (runId: string, mostUsd: number): Promise<void> => limitRun(daemon, runId, mostUsd),
      async look(runId: string): Promise<RunFacts | undefined> {
        const run = daemon.runs.get(runId);
        return run && { costUsd: run.costUsd, finished: hasEnded(run) };
      },
    };
    this.scheduler = new Scheduler(this.host);
    daemon.runs.onChange((change) => this.charge(change));
  }

  /** After the user has mended or enabled a routine, why it last stood down no longer holds it back. */
  reconsider(skill: LibrarySkill): void {
    try {
      if (readState(skill).stoodDown) updateState(skill, { stoodDown: undefined, triedAt: undefined });
    } catch {
      // The scheduler and the listing both report a record that cannot be read.
    }
    this.wake();
  }

  wake(): void {
    clearTimeout(this.timer);
    if (this.host.signal.aborted) return;
    this.watch.cover(this.scheduler.foldersToWatch());
    const next = this.scheduler.wake();
    if (next !== undefined) this.timer = setTimeout(() => this.wake(), Math.max(1, next - Date.now()));
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.watch.close();
    await this.scheduler.settled();
  }

  /** The next tick would be too late for a run that is deleted before it. */
  private charge({ before, after }: RunChange): void {
    if (!after?.routine?.name) return;
    // A failed run that is tried again spends again.
    if (before && hasEnded(before)) this.scheduler.firings.countRetry(after.id, before.costUsd);
    // Not awaited: lowering a budget waits for the index, which is what calls this.
    if (before?.costUsd !== after.costUsd || before.status !== after.status) this.scheduler.shareBudget();
  }
}

function hasEnded({ status }: RunSummary): boolean {
  return status !== 'running' && status !== 'asking';
}
