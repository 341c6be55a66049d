// The limits on a whole run: money, steps, time and tokens.
import type { Agent, Failure, StepKind } from './agent.js';
import { agentOf, type Run } from './run.js';

/** A turn that starts gets at least this much, since an agent CLI refuses a budget of nothing. */
const LEAST_SHARE_USD = 0.0001;

/** The limit that keeps this agent's step from starting, if any. Money and tokens hold back only prompts. */
export function limitOn(run: Run, agent: Agent, kind: StepKind, steps: number = run.steps): Failure | undefined {
  const { budgetUsd, maxSteps, maxTimeS, maxTokens } = run.settings;
  const reached = (code: string, cause: string, what: string): Failure => {
    return { code, message: `${agent.state}: not started, because ${cause}. Resume with a higher ${what}.` };
  };
  if (kind === 'prompt' && budgetUsd > 0 && run.costUsd >= budgetUsd) {
    return reached(
      'budget_spent',
      `the budget is spent ($${Number(run.costUsd.toFixed(4))} of $${budgetUsd})`,
      'budget',
    );
  }
  if (kind === 'prompt' && maxTokens && run.tokens >= maxTokens) {
    return reached('token_limit', `the run has used ${run.tokens} of its ${maxTokens} tokens`, 'limit');
  }
  if (maxTimeS && run.workMs >= maxTimeS * 1000)
    return reached('time_limit', `the run has worked for its ${maxTimeS} s`, 'limit');
  if (maxSteps && steps >= maxSteps && agent.stepId === undefined) {
    return reached('step_limit', `the run has taken its ${maxSteps} steps`, 'limit');
  }
  return undefined;
}

export function timeLeftMs({ settings, workMs }: Run): number | undefined {
  return settings.maxTimeS ? Math.max(0, settings.maxTimeS * 1000 - workMs) : undefined;
}

/** What a turn that starts now may spend: the money that no running turn holds, split among the agents that may want it. */
export function shareOfBudget(run: Run): number | undefined {
  const { settings, running, ready } = run;
  if (settings.budgetUsd === 0) return undefined;
  let free = settings.budgetUsd - run.costUsd;
  for (const id of running.prompt) free -= agentOf(run, id).budgetUsd ?? 0;
  const agents = ready.prompt.size + ready.script.size + running.script.size + run.asks.size + run.timers.size;
  const turns = Math.max(1, Math.min(agents, settings.maxParallel - running.prompt.size));
  return Math.max(Math.floor((free / turns) * 1e9) / 1e9, LEAST_SHARE_USD);
}
