import type { Agent } from '../../machine/agent.js';
import { agentOf, MAIN, type Run, statusOf } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { isoTime } from './asks.js';
import type { AgentView, RunView } from './schemas/status.js';

export function viewRun(run: Run, blobs: Blobs, now: number = Date.now()): RunView {
  const agents = [...run.agents.values()];
  const main = agentOf(run, MAIN);
  const { ending } = run;
  return {
    run_id: run.id,
    workflow_id: run.setup.workflowId,
    status: statusOf(run),
    current_state: (agents.find((agent) => agent.status !== 'ended') ?? main).state,
    agents: agents.map((agent) => viewAgent(run, agent)),
    cost_usd: run.costUsd,
    budget_usd: run.settings.budgetUsd,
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

function viewAgent(run: Run, { id, state, status, scope, conversation, failure, waitingFor }: Agent): AgentView {
  const session = typeof conversation === 'object' ? conversation.id : undefined;
  const shown = run.ending?.status === 'cancelled' && status !== 'failed' ? 'ended' : status;
  const until = shown === 'waiting' ? run.timers.get(id) : undefined;
  const wait = until === undefined ? {} : { waiting_for: waitingFor, waiting_until: isoTime(until) };
  return { id, current_state: state, status: shown, scope, ...wait, session_id: session || undefined, error: failure };
}
