import { join } from 'node:path';
import type { RunCost } from '../../../src/skills/routines/budget.js';
import { Scheduler } from '../../../src/skills/routines/scheduler.js';
import { defaultRoutineSettings, type RoutineSettings } from '../../../src/skills/routines/settings.js';
import type { RoutineContext, RunRequest } from '../../../src/skills/routines/starter.js';
import { repository } from '../../support/sandbox.js';
import { SkillBox, skillText } from '../support.js';

/** The real scheduler, library and tool process, with a clock that the test moves and runs that only get recorded. */
export class Bench extends SkillBox {
  readonly runs: (RunRequest & RunCost & { at: string; runId: string })[] = [];
  readonly logs: string[] = [];
  readonly context: RoutineContext;
  scheduler: Scheduler;
  now: number;
  /** What each new run is like. */
  next: RunCost = { finished: true, costUsd: 0 };
  afterStart: () => unknown = () => {};
  private planned = 0;

  constructor(now = '2027-01-04T12:00:00Z', settings: Partial<RoutineSettings> = {}) {
    super();
    this.now = Date.parse(now);
    this.context = {
      library: this.library(this.env),
      settings: { ...defaultRoutineSettings(), timeZone: 'UTC', ...settings },
      env: this.env,
      signal: new AbortController().signal,
      program: join(repository, 'dist', 'routine-tool.js'),
      now: () => this.now,
      log: (line) => this.logs.push(line),
      plan: async (request) => {
        const runId = `run-${++this.planned}`;
        const start = async () => {
          this.runs.push({ ...request, ...this.next, runId, at: new Date(this.now).toISOString() });
          await this.afterStart();
        };
        return { runId, start };
      },
      findRun: async (id) => this.runs.find(({ runId }) => runId === id),
      lowerBudget: async (id, maxUsd) => {
        for (const run of this.runs) if (run.runId === id) run.maxUsd = Math.min(run.maxUsd, maxUsd);
      },
    };
    this.scheduler = new Scheduler(this.context);
  }

  /** Writes a routine, and enables it unless told otherwise. */
  add(name: string, keys: string, { tool = '', enable = true } = {}) {
    this.write({ [`.raymond/skills/${name}/SKILL.md`]: skillText(keys) });
    if (tool) this.write({ [`.raymond/skills/${name}/tool.mjs`]: tool });
    return enable ? this.context.library.setEnabled(name, true) : this.context.library.get(name);
  }

  /** Wakes the scheduler whenever it asks to be woken. */
  async runUntil(time: string) {
    const end = Date.parse(time);
    for (;;) {
      const next = this.scheduler.wake() ?? Number.POSITIVE_INFINITY;
      await this.scheduler.settled();
      this.now = Math.min(next, end);
      if (next > end) return;
    }
  }

  restart(time?: string) {
    if (time) this.now = Date.parse(time);
    this.scheduler = new Scheduler(this.context);
  }

  runNow(name: string) {
    return this.scheduler.starter.fire(this.context.library.get(name), 'manual');
  }

  /** As `01-04T12:00`, in UTC. */
  times() {
    return this.runs.map(({ at }) => at.slice(5, 16));
  }
}
