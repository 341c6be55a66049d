import type { Agent } from '../../machine/agent.js';
import { agentOf, MAIN, type Run, statusOf } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { isoTime } from './asks.js';
import type { AgentView, RunView } from './schemas/status.js';

export function viewRun(run: Run, blobs: Blobs, now: number = Date.now()): RunView {
  const agents = [...run.agents.values()];
  const main = agentOf(run, MAIN);
  const { ending } = run;
  const { maxSteps: steps, maxTimeS: time_seconds, maxTokens: tokens } = run.settings;
  return {
    run_id: run.id,
    workflow_id: run.setup.workflowId,
    status: statusOf(run),
    current_state: (agents.find((agent) => agent.status !== 'ended') ?? main).state,
    agents: agents.map((agent) => viewAgent(run, agent)),
    cost_usd: run.costUsd,
    budget_usd: run.settings.budgetUsd,
    steps: run.steps,
    tokens: run.tokens,
    work_seconds: run.workMs / 1000,
    limits: steps || time_seconds || tokens ? { steps, time_seconds, tokens } : undefined,
    paused: ending ? undefined : run.paused,
    started_at: isoTime(run.startedAt),
    updated_at: isoTime(run.updatedAt),
    elapsed_seconds: ((ending?.at ?? now) - run.startedAt) / 1000,
    open_asks: run.asks.size,
    label: run.settings.label,
    rewound_from: run.rewoundFrom,
    result: ending?.status === 'completed' ? blobs.getText(main.result ?? '') : undefined,
    error: ending?.status === 'failed' ? ending.failure : undefined,
  };
}

export function viewAgent(run: Run, { id, state, status, scope, conversation, failure, waiting }: Agent): AgentView {
  const session = typeof conversation === 'object' ? conversation.id : undefined;
  const shown = run.ending?.status === 'cancelled' && status !== 'failed' ? 'ended' : status;
  const until = run.timers.get(id);
  const wait = shown === 'waiting' && {
    waiting_for: waiting?.for,
    waiting_event: run.listening.get(id),
    waiting_until: until === undefined ? undefined : isoTime(until),
  };
  return { id, current_state: state, status: shown, scope, ...wait, session_id: session || undefined, error: failure };
}
