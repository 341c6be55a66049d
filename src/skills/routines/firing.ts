import { messageOf } from '../../base/error.js';
import type { LibrarySkill } from '../format/skill.js';
import { statusChecker } from '../format/status.js';
import type { Library } from '../library/library.js';
import { briefing } from './briefing.js';
import { DailyBudget, type RunFacts } from './budget.js';
import { factsAt, wallClock } from './facts.js';
import { readState, type Trigger, updateState } from './state.js';
import { callTool } from './tool.js';
import type { ToolHost } from './tool-process.js';

/** What routines need of the daemon. */
export interface RoutineHost extends ToolHost {
  library: Library;
  /** Checks a run and names it. It does not exist until it is started. */
  plan(order: RunOrder): Promise<PlannedRun>;
  /** Lowers a run's budget to `mostUsd`, if it is going on and may spend more. */
  limit(runId: string, mostUsd: number): Promise<void>;
  /** Undefined for a run that is gone. */
  look(runId: string): Promise<RunFacts | undefined>;
}

export interface RunOrder {
  skill: LibrarySkill;
  input: string;
  labels: Record<string, string>;
  /** Missing when the skill is not a routine. */
  routine?: { name: string; silentWhenBlank: boolean };
  /** What is left of the day's budget, if there is one. */
  mostUsd?: number;
}

export interface PlannedRun {
  runId: string;
  /** Resolves once the run is recorded. */
  start(): Promise<unknown>;
}

export type Outcome = { runId: string } | { reason: string };

/** Turns a routine that is due into a run, or stands down. */
export class Firings {
  private readonly host: RoutineHost;
  private readonly budget: DailyBudget;
  /** The routines between their checks and the start of their run. */
  private readonly starting: Set<string> = new Set();
  /** The runs that are in the budget's book, and perhaps not yet in the store. */
  private readonly announced: Set<string> = new Set();

  constructor(host: RoutineHost) {
    this.host = host;
    this.budget = new DailyBudget(host.library.data, async (runId) =>
      this.announced.has(runId) ? { finished: false, costUsd: 0 } : host.look(runId),
    );
  }

  async fire(skill: LibrarySkill, trigger: Trigger): Promise<Outcome> {
    if (this.starting.has(skill.name)) return this.standDown(skill, trigger, 'Its last firing is still starting.');
    this.starting.add(skill.name);
    try {
      const reason = await this.obstacle(skill, trigger);
      return reason ? this.standDown(skill, trigger, reason) : await this.start(skill, trigger);
    } catch (error) {
      return this.standDown(skill, trigger, messageOf(error));
    } finally {
      this.starting.delete(skill.name);
    }
  }

  /** Why the routine would stand down now, short of asking its tool. */
  async obstacle(skill: LibrarySkill, trigger: Trigger): Promise<string | undefined> {
    if (trigger !== 'manual' && skill.enabled !== true) return 'It is disabled.';
    const { status, reason } = statusChecker(this.host.env)(skill);
    if (status !== 'ready') return `It is ${status}. ${reason}`;
    const runId = readState(skill).last?.runId;
    if (runId && (await this.host.look(runId))?.finished === false) return `Its last run, ${runId}, has not ended.`;
    const { dailyBudgetUsd } = this.host.settings;
    if (dailyBudgetUsd === 0 || (await this.spentToday()) < dailyBudgetUsd) return undefined;
    return `The day's budget of $${dailyBudgetUsd} is spent. It is daily_budget under [raymond.routines].`;
  }

  /** Charges the day with what a retried run spends beyond `costUsd`. Its budget is then the user's choice. */
  countRetry(runId: string, costUsd: number): void {
    this.budget.add({ runId, costUsd, retried: true }, this.today());
  }

  /** Firings that overlap draw on one budget, so what one has spent is taken from the others. */
  async shareBudget(): Promise<void> {
    const { dailyBudgetUsd } = this.host.settings;
    const left = Math.max(0, dailyBudgetUsd - (await this.spentToday()));
    const open = dailyBudgetUsd === 0 ? [] : this.budget.open().filter(({ retried }) => !retried);
    await Promise.all(open.map(({ runId, costUsd }) => this.host.limit(runId, costUsd + left)));
  }

  spentToday(): Promise<number> {
    return this.budget.spent(this.today());
  }

  /** The tick meets the same obstacle again and again, and logs it once. */
  standDown(skill: LibrarySkill, trigger: Trigger, reason: string): Outcome {
    if (trigger !== 'tick' || readState(skill).stoodDown?.reason !== reason) {
      this.host.log(`routine ${skill.name} stands down (${trigger}). ${reason}`);
      updateState(skill, { stoodDown: { at: this.host.now(), reason } });
    }
    return { reason };
  }

  private async start(skill: LibrarySkill, trigger: Trigger): Promise<Outcome> {
    const { host } = this;
    const { settings } = host;
    const at = host.now();
    updateState(skill, { triedAt: at });
    const log = (text: string): void => host.log(`routine ${skill.name}: ${text}`);
    const fetched = skill.routine?.tool ? await callTool(skill, { ...host, log }) : undefined;
    if (host.signal.aborted) return this.standDown(skill, trigger, 'The daemon was stopping.');
    if (fetched?.missing && fetched.requiresData) {
      fetched.keep();
      return this.standDown(skill, trigger, fetched.missing);
    }
    const input = briefing(skill, trigger, factsAt(at, settings, skill.routine?.context), fetched);
    const routine = { name: skill.name, silentWhenBlank: trigger === 'tick' };
    const labels = { routine: skill.name, trigger, ...(routine.silentWhenBlank && { silent: 'allowed' }) };
    const mostUsd = settings.dailyBudgetUsd ? settings.dailyBudgetUsd - (await this.spentToday()) : undefined;
    // The user may have turned it off, or another routine spent the rest, while the tool ran.
    const reason = await this.obstacle(host.library.get(skill.name), trigger);
    if (reason) return this.standDown(skill, trigger, reason);
    const run = await host.plan({ skill, input, labels, routine, mostUsd });
    await this.begin(skill, run, { at, trigger });
    fetched?.keep();
    host.log(`routine ${skill.name} fired (${trigger}): ${run.runId}`);
    return { runId: run.runId };
  }

  /** On disk before the run is: a crash in between costs one firing, and never repeats one or loses its cost. */
  private async begin(
    skill: LibrarySkill,
    { runId, start }: PlannedRun,
    firing: { at: number; trigger: Trigger },
  ): Promise<void> {
    const { last, triedAt } = readState(skill);
    updateState(skill, { last: { ...firing, runId }, triedAt: undefined, stoodDown: undefined });
    this.announced.add(runId);
    try {
      this.budget.add({ runId, costUsd: 0 }, this.today());
      await start();
    } catch (error) {
      updateState(skill, { last, triedAt });
      throw error;
    } finally {
      this.announced.delete(runId);
    }
    // Another daemon drops an entry whose run it cannot find yet.
    this.budget.add({ runId, costUsd: 0 }, this.today());
    await this.shareBudget().catch((error) => this.host.log(`the daily budget: ${messageOf(error)}`));
  }

  private today(): string {
    return wallClock(this.host.now(), this.host.settings.timeZone).day;
  }
}
