import { stepKindOf } from './agent.js';
import { agentOf, type Run } from './run.js';
import type { StepRequest } from './step.js';

export function requestFor(run: Run, agentId: string): StepRequest {
  const agent = agentOf(run, agentId);
  const { scope, state, cwd, task, depth, conversation, variables, input, sequel, askId } = agent;
  const { backend, budgetUsd, lastReplies, interrupted } = agent;
  const closed = askId === undefined ? undefined : run.closedAsks.get(askId);
  return {
    ...{
      scope,
      state,
      cwd,
      task,
      depth,
      conversation,
      variables,
      input,
      sequel,
      backend,
      budgetUsd,
      lastReplies,
      interrupted,
    },
    ancestors: run.ancestors,
    runId: run.id,
    agentId,
    stepId: agent.stepId ?? '',
    kind: stepKindOf(agent),
    roots: run.roots,
    setup: run.setup,
    settings: run.settings,
    callers: depth === 0 ? [] : [...new Set(agent.stack.map((frame) => frame.scope))],
    joined: agent.joined?.map((id) => ({ agentId: id, result: agentOf(run, id).result ?? '' })),
    ask:
      askId === undefined
        ? undefined
        : { id: askId, files: closed?.how === 'answered' ? [...closed.shown, ...closed.files] : [] },
  };
}
