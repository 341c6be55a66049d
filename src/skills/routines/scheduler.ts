import { messageOf } from '../../base/error.js';
import type { LibrarySkill, Routine } from '../format/skill.js';
import { dueCron, nextCron, nextDueTime, nextTick, routineProblems } from './due-times.js';
import { type RoutineContext, RoutineStarter } from './starter.js';
import { claim, readState, type Trigger, updateState } from './state.js';
import { type ToggledSkills, toggledSkills } from './toggled.js';

/** A record further ahead than this was made by a clock that was wrong, and would hold the routine back until then. */
const WRONG_CLOCK_MS: number = 2 * 86_400_000;

/** Decides which routines fire. It owns no timer: call `wake` again at the time that it returns, if any. */
export class Scheduler {
  readonly starter: RoutineStarter;
  private readonly pending: Set<Promise<unknown>> = new Set();
  /** What was last logged of each routine's faults, so that each is logged once. */
  private readonly faults: Map<string, string> = new Map();
  /** Undefined while no routine is enabled. */
  private lastTick?: number;

  constructor(private readonly context: RoutineContext) {
    this.starter = new RoutineStarter(context);
    this.lastTick = this.tickAt(context.now());
  }

  /** Begins the firings that are due. It does not wait for them, so a slow tool delays no other routine. */
  wake(): number | undefined {
    const now = this.context.now();
    const { skills, mayFire } = this.toggled();
    const tick = this.lastTick === undefined || this.tickAt(now) === this.lastTick ? undefined : this.tickAt(now);
    this.lastTick = mayFire ? this.tickAt(now) : undefined;
    let next = nextTick(now + 1, this.context.settings);
    for (const skill of skills) {
      try {
        if (!skill.routine) continue;
        if (mayFire) next = Math.min(next, this.fireIfDue(skill, skill.routine, now, tick) ?? next);
        // Nothing wakes for the times of a disabled routine, and enabling it must not make up for them.
        else if (readState(skill).cron) updateState(skill, { cron: undefined });
      } catch (error) {
        this.report(`routine ${skill.name}`, error);
      }
    }
    if (tick !== undefined) this.shareBudget();
    return mayFire ? next : undefined;
  }

  /** A change in these, or in their children, calls for `wake`. */
  foldersToWatch(): string[] {
    return this.toggled().folders;
  }

  shareBudget(): void {
    this.track('the daily budget', this.starter.shareBudget());
  }

  /** Resolves once every firing that has begun has started its run or been skipped. */
  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }

  /** Fires the routine if it is due, and returns its next cron time. */
  private fireIfDue(skill: LibrarySkill, routine: Routine, now: number, tick?: number): number | undefined {
    const { settings } = this.context;
    const { cron: line } = routine;
    const problems = [...routineProblems(routine, settings)].map(([key, problem]) => `${key} ${problem}`);
    this.report(skill.file ?? skill.name, problems.join(' '));
    this.dropFutureTimes(skill, now);
    const state = readState(skill);
    const time = dueCron(routine, state, now, settings.timeZone);
    const known = state.cron?.line === line;
    const missed = known && state.cron && time === undefined && nextCron(line, state.cron.through, settings.timeZone);
    const late = typeof missed === 'number' && missed <= now;
    // On disk before the run starts: a crash in between costs one firing, and never repeats one.
    if (!known || late || time !== undefined) {
      updateState(skill, { cron: line ? { line, through: Math.max(now, state.cron?.through ?? now) } : undefined });
    }
    if (late) this.starter.skip(skill, 'cron', `Its time, ${new Date(missed).toISOString()}, passed over an hour ago.`);
    if (time !== undefined) this.begin(skill, 'cron', time);
    else if (tick !== undefined && nextDueTime(routine, state, now, settings) === now) this.begin(skill, 'tick', tick);
    return nextCron(line, now, settings.timeZone);
  }

  private begin(skill: LibrarySkill, trigger: Trigger, moment: number): void {
    if (skill.enabled && !claim(skill, moment)) return;
    this.track(`routine ${skill.name}`, this.starter.fire(skill, trigger));
  }

  private dropFutureTimes(skill: LibrarySkill, now: number): void {
    const { cron, last, triedAt = 0 } = readState(skill);
    if (Math.max(cron?.through ?? 0, last?.at ?? 0, triedAt) < now + WRONG_CLOCK_MS) return;
    updateState(skill, { cron: undefined, triedAt: undefined, last: last && { ...last, at: Math.min(last.at, now) } });
  }

  private toggled(): ToggledSkills {
    try {
      return toggledSkills(this.context.library);
    } catch (error) {
      this.report('routines', error);
      return { skills: [], mayFire: true, folders: [] };
    }
  }

  private track(subject: string, work: Promise<unknown>): void {
    const tracked: Promise<unknown> = work
      .catch((error) => this.report(subject, error))
      .finally(() => this.pending.delete(tracked));
    this.pending.add(tracked);
  }

  private report(subject: string, fault: unknown): void {
    const message = messageOf(fault);
    if (message && this.faults.get(subject) !== message) this.context.log(`${subject}: ${message}`);
    this.faults.set(subject, message);
  }

  private tickAt(now: number): number {
    return now - (now % this.context.settings.tickMs);
  }
}
