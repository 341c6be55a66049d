import type { Agent } from './agent.js';
import { answerAsk, expireAsk, openAsk, reopenAsk } from './apply-ask.js';
import { applyMove, startWorker } from './apply-move.js';
import type { EventOf, RunEvent, StepEnd } from './events.js';
import { agentOf, createRun, type Run, setStatus } from './run.js';

/** An event of a type that only a later version of ray writes. */
export class UnknownEvent extends Error {}

/**
 * One step of the fold. It changes `run` in place and returns it: copying would make each event cost as much
 * as the run is large. Events are never changed.
 */
export function apply(run: Run | undefined, event: RunEvent): Run {
  if (event.type === 'run_started' && !run) return createRun(event);
  if (event.type === 'run_started' || !run) throw new Error('run_started must be the first event, and only that');
  run.seq += 1;
  run.updatedAt = event.at;
  change(run, event);
  return run;
}

export function fold(events: Iterable<RunEvent>): Run {
  let run: Run | undefined;
  for (const event of events) run = apply(run, event);
  if (!run) throw new Error('the journal is empty');
  return run;
}

function change(run: Run, event: Exclude<RunEvent, { type: 'run_started' }>): void {
  switch (event.type) {
    case 'run_resumed':
      resume(run, event);
      break;
    case 'run_moved':
      run.roots = event.roots;
      break;
    case 'run_rewound':
      rewind(run, event);
      break;
    case 'run_completed':
      run.ending = { status: 'completed', at: event.at };
      break;
    case 'run_failed':
      run.ending = { status: 'failed', at: event.at, failure: event.failure };
      break;
    case 'run_cancelled':
      cancel(run, event.at);
      break;
    case 'step_started':
      startStep(run, event);
      break;
    case 'step_finished':
    case 'step_continued':
    case 'step_suspended':
    case 'step_failed':
    case 'step_interrupted':
      endStep(run, event);
      break;
    case 'wait_ended':
      setStatus(run, agentOf(run, event.agentId), 'ready');
      break;
    case 'ask_shown':
      showAsk(run, event);
      break;
    case 'ask_answered':
      answerAsk(run, event);
      break;
    case 'ask_expired':
      expireAsk(run, event);
      break;
    case 'ask_reopened':
      reopenAsk(run, event);
      break;
    case 'answer_given':
    case 'note':
      break;
    default:
      throw new UnknownEvent(`it has the event ${JSON.stringify((event satisfies never as RunEvent).type)}`);
  }
}

function resume(run: Run, event: EventOf<'run_resumed'>): void {
  run.settings = { ...run.settings, ...event.settings };
  run.pace = event.pace;
  if (event.work || Object.keys(event.settings).length > 0) run.ending = undefined;
  if (!event.work) return;
  run.holdFrom = undefined;
  for (const id of [...run.failed]) {
    setStatus(run, Object.assign(agentOf(run, id), { faults: 0, badOutputs: 0 }), 'ready');
  }
}

function rewind(run: Run, event: EventOf<'run_rewound'>): void {
  run.ancestors = [...(run.ancestors ?? []), event.from];
  run.setup = { ...run.setup, stepPrefix: undefined };
  Object.assign(run, { id: event.runId, rewoundFrom: event.from, startedAt: event.at });
  Object.assign(run, { ending: undefined, lastShown: undefined, holdFrom: undefined });
  for (const agent of run.agents.values()) {
    Object.assign(agent, { stepId: undefined, interrupted: undefined });
    if (agent.status === 'running') setStatus(run, agent, 'ready');
  }
  // The questions are new to this run, so their deadlines start again.
  for (const ask of [...run.asks.values()]) openAsk(run, { ...event, ...ask, askId: ask.id, question: ask });
}

function cancel(run: Run, at: number): void {
  run.ending = { status: 'cancelled', at };
  for (const id of run.asks.keys()) run.closedAsks.set(id, { how: 'cancelled' });
  run.asks.clear();
  run.timers.clear();
  run.nextTimerAt = undefined;
}

function showAsk(run: Run, { askId, at, tick }: EventOf<'ask_shown'>): void {
  const ask = run.asks.get(askId);
  if (ask && ask.shownAt === undefined) Object.assign(ask, { shownAt: at, shownSeq: run.seq, shownTick: tick });
  run.lastShown = askId;
}

function startStep(run: Run, event: EventOf<'step_started'>): void {
  const agent = agentOf(run, event.agentId);
  if (agent.stepId === undefined) run.steps += 1;
  agent.stepId = event.stepId;
  agent.budgetUsd = event.budgetUsd;
  setStatus(run, agent, 'running');
  if (run.asks.size > 0) run.holdFrom ??= event.at + run.settings.askGraceMs;
}

function endStep(run: Run, event: StepEnd): void {
  const agent = agentOf(run, event.agentId);
  // Rounded, so that ten costs of 0.1 spend a budget of 1.
  run.costUsd = Math.round((run.costUsd + (event.costUsd ?? 0)) * 1e9) / 1e9;
  if (event.type !== 'step_failed') agent.interrupted = event.type === 'step_interrupted' || undefined;
  else if (event.failure.code === 'worker_lost') agent.interrupted = true;
  if (event.type === 'step_interrupted') {
    setStatus(run, agent, 'ready');
    return;
  }
  if (event.type === 'step_failed') {
    if (event.kept || agent.sequel?.type === 'kept') agent.sequel = event.kept;
    if (event.counted) agent.faults += 1;
    setStatus(run, agent, event.retryAt === undefined ? 'failed' : 'waiting', event.retryAt);
    if (event.retryAt === undefined) agent.failure = event.failure;
    else agent.waitingFor = event.counted ? 'retry' : 'usage-limit';
    // The state may be mended before the retry, which therefore sends it again rather than another reminder.
    if (event.failure.code === 'bad_output') Object.assign(agent, { sequel: undefined, replies: undefined });
    else if (event.kept) keepReply(agent, event);
    return;
  }

  if (event.backend && event.costUsd === undefined && !run.uncosted.includes(event.backend)) {
    run.uncosted.push(event.backend);
  }
  agent.conversation = event.conversation ?? agent.conversation;
  agent.faults = 0;
  keepReply(agent, event);
  if (event.type === 'step_continued' && event.sequel.type === 'reminder') agent.badOutputs += 1;
  else if (event.type !== 'step_continued' || !event.cutOff) Object.assign(agent, { stepId: undefined, badOutputs: 0 });
  agent.sequel = event.type === 'step_continued' ? event.sequel : undefined;

  if (event.type === 'step_continued') setStatus(run, agent, 'ready');
  else if (event.type === 'step_suspended') openAsk(run, event);
  else {
    Object.assign(agent, { lastReplies: agent.replies, replies: undefined });
    for (const worker of event.workers) startWorker(run, agent, worker);
    applyMove(run, agent, event);
  }
}

function keepReply(agent: Agent, { backend, reply, output }: StepEnd): void {
  const text = reply ?? output;
  if (backend && text) agent.replies = [...(agent.replies ?? []), text];
}
