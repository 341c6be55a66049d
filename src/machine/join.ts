import type { Agent } from './agent.js';
import { agentOf, type Run, setStatus } from './run.js';

export function startJoin(run: Run, agent: Agent): void {
  const workers = agent.unjoined.slice(firstSlotToJoin(agent));
  agent.unfinished = workers.filter((id) => agentOf(run, id).status !== 'ended').length;
  setStatus(run, agent, 'joining');
  joinIfDone(run, agent);
}

export function endWorker(run: Run, worker: Agent): void {
  const parent = worker.parent === undefined ? undefined : agentOf(run, worker.parent);
  if (parent?.status !== 'joining' || (worker.slot ?? 0) < firstSlotToJoin(parent)) return;
  parent.unfinished -= 1;
  joinIfDone(run, parent);
}

function joinIfDone(run: Run, agent: Agent): void {
  if (agent.unfinished > 0) return;
  agent.joined = agent.unjoined.splice(firstSlotToJoin(agent));
  if (run.checkpoints) agent.lastJoined = agent.joined;
  for (const frame of agent.stack) frame.workers &&= Math.min(frame.workers, agent.unjoined.length);
  setStatus(run, agent, 'ready');
}

/** A join takes the workers forked since its call began. A call within the workflow that forked none joins its caller's. */
function firstSlotToJoin({ stack, unjoined, depth }: Agent): number {
  const frame = stack.findLast(
    ({ workers, depth: callerDepth }) => workers !== undefined && (workers < unjoined.length || callerDepth < depth),
  );
  return frame?.workers ?? 0;
}
