import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../language/error.js';
import { isDirectory } from '../../workflow/files.js';
import type { LibrarySkill, Routine } from '../skill.js';
import { Firings, type RoutineHost } from './firing.js';
import { claim, readState, type Trigger, updateState } from './state.js';
import { dueCron, nextCron, nextTick, nextTurn, routineProblems } from './timetable.js';

/** A record further ahead than this was made by a clock that was wrong, and would hold the routine back until then. */
const WRONG_CLOCK_MS: number = 2 * 86_400_000;

/** Decides which routines fire. It owns no timer: call `wake` again at the time that it returns. */
export class Scheduler {
  readonly firings: Firings;
  private readonly host: RoutineHost;
  private readonly pending: Set<Promise<unknown>> = new Set();
  /** What was last logged of each routine's faults, so that each is logged once. */
  private readonly faults: Map<string, string> = new Map();
  private lastTick: number;

  constructor(host: RoutineHost) {
    this.host = host;
    this.firings = new Firings(host);
    this.lastTick = this.tickAt(host.now());
  }

  /** Begins the firings that are due, and does not wait for them: a slow tool must not hold up another's time. */
  wake(): number {
    const now = this.host.now();
    const tick = this.tickAt(now) === this.lastTick ? undefined : this.tickAt(now);
    this.lastTick = tick ?? this.lastTick;
    let next = nextTick(now + 1, this.host.settings);
    for (const skill of this.switchedRoutines()) {
      try {
        if (skill.routine) next = Math.min(next, this.consider(skill, skill.routine, now, tick) ?? next);
      } catch (error) {
        this.report(`routine ${skill.name}`, error);
      }
    }
    if (tick !== undefined) this.track('the daily budget', this.firings.spentToday());
    return next;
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

  /** Only a skill that was ever turned on or off can matter, so an idle daemon does not read the library. */
  private switchedRoutines(): LibrarySkill[] {
    const { library } = this.host;
    const folder = join(library.data, 'skill-data');
    try {
      const switched = (isDirectory(folder) ? readdirSync(folder) : []).filter((entry) =>
        existsSync(join(folder, entry, 'switch.json')),
      );
      const names = new Set(switched.map((entry) => entry.replace(/\..*/, '')));
      return [...names].flatMap((name) => library.find(name) ?? []).filter(({ enabled }) => enabled !== undefined);
    } catch (error) {
      this.report('routines', error);
      return [];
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
