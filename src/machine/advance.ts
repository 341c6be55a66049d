import { MAX_PARALLEL_SCRIPTS } from '../base/limits.js';
import type { Failure, StepKind } from './agent.js';
import { isBudgetSpent, shareOfBudget } from './budget.js';
import type { EventBody } from './events.js';
import { agentOf, type Run } from './run.js';

/** The next thing that can happen without outside help: timers first, then steps, then the run's end. */
export function advance(run: Run, now: number): EventBody[] {
  if (run.ending) return [];
  if (run.nextTimerAt !== undefined && run.nextTimerAt <= now) return fireTimers(run, now);
  const starts = isHeld(run, now) ? [] : startSteps(run);
  if (starts.length > 0 || isBusy(run) || run.asks.size > 0 || run.timers.size > 0) return starts;
  return [run.ended === run.agents.size ? { type: 'run_completed' } : { type: 'run_failed', failure: whyStuck(run) }];
}

export function isBusy(run: Run): boolean {
  return run.running.prompt.size + run.running.script.size > 0;
}

/** Whether a caller that has advanced the run as far as it goes can now report: it has ended, or it asks. */
export function isSettled(run: Run): boolean {
  return run.ending !== undefined || (run.asks.size > 0 && !isBusy(run));
}

function isHeld(run: Run, now: number): boolean {
  return run.pace === 'pause' && run.asks.size > 0 && run.holdFrom !== undefined && now >= run.holdFrom;
}

function fireTimers(run: Run, now: number): EventBody[] {
  const events: EventBody[] = [];
  for (const { id, agentId, deadline } of run.asks.values()) {
    if (deadline !== undefined && deadline <= now) events.push({ type: 'ask_expired', askId: id, agentId });
  }
  for (const [agentId, at] of run.timers) {
    if (at <= now && agentOf(run, agentId).status === 'waiting') events.push({ type: 'wait_ended', agentId });
  }
  return events;
}

function startSteps(run: Run): EventBody[] {
  const limits: [StepKind, number][] = [
    ['prompt', isBudgetSpent(run) ? 0 : run.settings.maxParallel],
    ['script', MAX_PARALLEL_SCRIPTS],
  ];
  const events: EventBody[] = [];
  let steps = run.steps;
  for (const [kind, limit] of limits) {
    let room = limit - run.running[kind].size;
    const budgetUsd = kind === 'prompt' ? shareOfBudget(run) : undefined;
    for (const agentId of run.ready[kind]) {
      if (room-- <= 0) break;
      const { scope, state, sequel, stepId = `${run.setup.stepPrefix ?? run.id}.${++steps}` } = agentOf(run, agentId);
      events.push({
        type: 'step_started',
        agentId,
        stepId,
        scope,
        state,
        kind,
        budgetUsd,
        approved: sequel?.type === 'action' || undefined,
      });
    }
  }
  return events;
}

function whyStuck(run: Run): Failure {
  const [first, ...others] = run.failed;
  const failure = first === undefined ? undefined : agentOf(run, first).failure;
  if (failure) {
    if (others.length === 0) return failure;
    const names = `${others.slice(0, 5).join(', ')}${others.length > 5 ? ` and ${others.length - 5} more` : ''}`;
    return { ...failure, message: `${failure.message}\nThat was agent ${first}. Also failed: ${names}.` };
  }
  const [blocked = ''] = run.ready.prompt;
  const spent = `$${Number(run.costUsd.toFixed(4))} of $${run.settings.budgetUsd}`;
  return {
    code: 'budget_spent',
    message: `${agentOf(run, blocked).state}: not started, because the budget is spent (${spent}). Resume with a higher budget.`,
  };
}
