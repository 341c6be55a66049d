import type { Agent, Position } from './agent.js';
import { openAsk } from './apply-ask.js';
import type { EventOf } from './events.js';
import { endWorker, startJoin } from './join.js';
import type { Destination, Worker } from './move.js';
import { addAgent, type Run, setStatus } from './run.js';
import type { Text } from './text.js';

export function applyMove(run: Run, agent: Agent, { move, askId = '', at }: EventOf<'step_finished'>): void {
  Object.assign(agent, { input: undefined, askId: undefined, joined: undefined });
  switch (move.tag) {
    case 'goto':
      go(run, agent, move);
      break;
    case 'reset':
    case 'reset-workflow':
      agent.conversation = undefined;
      if (move.newTask) agent.task = `${agent.id}_task${++agent.tasks}`;
      if (move.tag === 'reset-workflow') Object.assign(agent, { stack: [], depth: 0 });
      go(run, agent, move);
      break;
    case 'call':
    case 'function':
    case 'call-workflow':
    case 'function-workflow':
      agent.stack.push({
        ...positionOf(agent),
        state: move.returnTo,
        workers: move.ownWorkers ? agent.unjoined.length : undefined,
      });
      if (move.tag.startsWith('function')) agent.conversation = undefined;
      if (move.tag.endsWith('-workflow')) agent.depth += 1;
      go(run, agent, move);
      break;
    case 'result':
      giveResult(run, agent, move.text);
      break;
    case 'join':
      agent.state = move.state;
      startJoin(run, agent);
      break;
    case 'ask':
      openAsk(run, { askId, agentId: agent.id, question: move.question, at });
      break;
  }
}

export function startWorker(run: Run, parent: Agent, worker: Worker): void {
  const { id, state, input, variables } = worker;
  const cwd = worker.cwd ?? (worker.tag === 'fork' ? run.setup.cwd : parent.cwd);
  const task = worker.inheritTask ? parent.task : id;
  const scope = worker.scope ?? parent.scope;
  const own = { id, parent: parent.id, slot: parent.unjoined.length, input, variables };
  addAgent(run, { ...own, scope, state, cwd, task, depth: 0, backend: backendAt(worker, parent) });
  addSecrets(run, worker);
  parent.forks += 1;
  parent.unjoined.push(id);
}

function go(run: Run, agent: Agent, destination: Destination): void {
  const { scope = agent.scope, state, input, cwd = agent.cwd } = destination;
  addSecrets(run, destination);
  setStatus(run, Object.assign(agent, { scope, state, input, cwd, backend: backendAt(destination, agent) }), 'ready');
}

function addSecrets(run: Run, { secrets }: Destination): void {
  if (secrets) run.setup = { ...run.setup, secrets: [...new Set([...(run.setup.secrets ?? []), ...secrets])] };
}

function backendAt({ backend }: Destination, from: Position): Position['backend'] {
  if (!backend) return backend === null ? undefined : from.backend;
  // A callee that only names its caller's backend keeps the caller's restrictions.
  return backend.name === from.backend?.name
    ? { ...backend, options: { ...from.backend.options, ...backend.options } }
    : backend;
}

function positionOf({ scope, state, cwd, task, depth, conversation, backend }: Position): Position {
  return { scope, state, cwd, task, depth, conversation, backend };
}

function giveResult(run: Run, agent: Agent, text: Text): void {
  const caller = agent.stack.pop();
  if (caller) {
    setStatus(run, Object.assign(agent, positionOf(caller), { input: text }), 'ready');
    return;
  }
  agent.result = text;
  setStatus(run, agent, 'ended');
  run.ended += 1;
  endWorker(run, agent);
}
