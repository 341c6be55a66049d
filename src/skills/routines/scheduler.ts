import { messageOf } from '../../base/error.js';
import type { LibrarySkill, Routine } from '../format/skill.js';
import { Firings, type RoutineHost } from './firing.js';
import { claim, readState, type Trigger, updateState } from './state.js';
import { type Switched, switchedSkills } from './switched.js';
import { dueCron, nextCron, nextTick, nextTurn, routineProblems } from './timetable.js';

/** A record further ahead than this was made by a clock that was wrong, and would hold the routine back until then. */
const WRONG_CLOCK_MS: number = 2 * 86_400_000;

/** Decides which routines fire. It owns no timer: call `wake` again at the time that it returns, if any. */
export class Scheduler {
  readonly firings: Firings;
  private readonly host: RoutineHost;
  private readonly pending: Set<Promise<unknown>> = new Set();
  /** What was last logged of each routine's faults, so that each is logged once. */
  private readonly faults: Map<string, string> = new Map();
  /** Undefined while no routine is enabled. */
  private lastTick?: number;

  constructor(host: RoutineHost) {
    this.host = host;
    this.firings = new Firings(host);
    this.lastTick = this.tickAt(host.now());
  }

  /** Begins the firings that are due, and does not wait for them: a slow tool must not hold up another's time. */
  wake(): number | undefined {
    const now = this.host.now();
    const { skills, mayFire } = this.switched();
    const tick = this.lastTick === undefined || this.tickAt(now) === this.lastTick ? undefined : this.tickAt(now);
    this.lastTick = mayFire ? this.tickAt(now) : undefined;
    let next = nextTick(now + 1, this.host.settings);
    for (const skill of skills) {
      try {
        if (!skill.routine) continue;
        if (mayFire) next = Math.min(next, this.consider(skill, skill.routine, now, tick) ?? next);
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
    return this.switched().folders;
  }

  shareBudget(): void {
    this.track('the daily budget', this.firings.shareBudget());
  }

  /** Settles once every firing that has begun is a run, or has stood down. */
  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }

  /** Returns the routine's next cron time. */
  private consider(skill: LibrarySkill, routine: Routine, now: number, tick?: number): number | undefined {
    const { settings } = this.host;
    const { cron: line } = routine;
    const problems = [...routineProblems(routine, settings)].map(([key, problem]) => `${key} ${problem}`);
    this.report(skill.file ?? skill.name, problems.join(' '));
    this.forgetFuture(skill, now);
    const state = readState(skill);
    const time = dueCron(routine, state, now, settings.timeZone);
    const known = state.cron?.line === line;
    const missed = known && state.cron && time === undefined && nextCron(line, state.cron.through, settings.timeZone);
    const late = typeof missed === 'number' && missed <= now;
    // On disk before the run starts: a crash in between costs one firing, and never repeats one.
    if (!known || late || time !== undefined) {
      updateState(skill, { cron: line ? { line, through: Math.max(now, state.cron?.through ?? now) } : undefined });
    }
    if (late)
      this.firings.standDown(skill, 'cron', `Its time, ${new Date(missed).toISOString()}, passed over an hour ago.`);
    if (time !== undefined) this.begin(skill, 'cron', time);
    else if (tick !== undefined && nextTurn(routine, state, now, settings) === now) this.begin(skill, 'tick', tick);
    return nextCron(line, now, settings.timeZone);
  }

  private begin(skill: LibrarySkill, trigger: Trigger, moment: number): void {
    if (skill.enabled && !claim(skill, moment)) return;
    this.track(`routine ${skill.name}`, this.firings.fire(skill, trigger));
  }

  private forgetFuture(skill: LibrarySkill, now: number): void {
    const { cron, last, triedAt = 0 } = readState(skill);
    if (Math.max(cron?.through ?? 0, last?.at ?? 0, triedAt) < now + WRONG_CLOCK_MS) return;
    updateState(skill, { cron: undefined, triedAt: undefined, last: last && { ...last, at: Math.min(last.at, now) } });
  }

  private switched(): Switched {
    try {
      return switchedSkills(this.host.library);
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
    if (message && this.faults.get(subject) !== message) this.host.log(`${subject}: ${message}`);
    this.faults.set(subject, message);
  }

  private tickAt(now: number): number {
    return now - (now % this.host.settings.tickMs);
  }
}
