import type { Agent, Position } from './agent.js';
import { openAsk } from './apply-ask.js';
import type { EventOf } from './events.js';
import type { Destination, Worker } from './move.js';
import { addAgent, agentOf, type Run, setStatus } from './run.js';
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
      agent.stack.push({ ...positionOf(agent), state: move.returnTo });
      if (move.tag.startsWith('function')) agent.conversation = undefined;
      if (move.tag.endsWith('-workflow')) agent.depth += 1;
      go(run, agent, move);
      break;
    case 'result':
      giveResult(run, agent, move.text);
      break;
    case 'join':
      agent.state = move.state;
      setStatus(run, agent, 'joining');
      joinIfDone(run, agent);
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
  addAgent(run, { id, parent: parent.id, scope, state, cwd, task, depth: 0, input, variables });
  parent.forks += 1;
  parent.unjoined.push(id);
  parent.unfinished += 1;
}

function go(run: Run, agent: Agent, { scope = agent.scope, state, input, cwd = agent.cwd }: Destination): void {
  setStatus(run, Object.assign(agent, { scope, state, input, cwd }), 'ready');
}

function positionOf({ scope, state, cwd, task, depth, conversation }: Position): Position {
  return { scope, state, cwd, task, depth, conversation };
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
  if (agent.parent === undefined) return;
  const parent = agentOf(run, agent.parent);
  parent.unfinished -= 1;
  joinIfDone(run, parent);
}

function joinIfDone(run: Run, agent: Agent): void {
  if (agent.status !== 'joining' || agent.unfinished > 0) return;
  setStatus(run, Object.assign(agent, { joined: agent.unjoined, unjoined: [] }), 'ready');
}
