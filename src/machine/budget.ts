import { agentOf, type Run } from './run.js';

/** A turn that starts gets at least this much, since an agent CLI refuses a budget of nothing. */
const LEAST_SHARE_USD = 0.0001;

export function isBudgetSpent({ settings, costUsd }: Run): boolean {
  return settings.budgetUsd > 0 && costUsd >= settings.budgetUsd;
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
