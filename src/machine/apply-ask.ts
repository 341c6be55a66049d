import type { Ask, ClosedAsk, Question } from './ask.js';
import type { EventOf } from './events.js';
import { agentOf, type Run, setStatus } from './run.js';

interface Opening {
  askId: string;
  agentId: string;
  question: Question;
  at: number;
}

export function openAsk(run: Run, { askId, agentId, question, at }: Opening): void {
  const deadline = question.timeout && at + question.timeout.ms;
  const opened = { id: askId, agentId, createdAt: at, deadline, shownAt: undefined, shownSeq: undefined };
  // A spread in first place would give each ask a shape of its own in V8.
  run.asks.set(askId, Object.assign({}, question, opened));
  setStatus(run, agentOf(run, agentId), 'asking', deadline);
  run.holdFrom ??= at + run.settings.askGraceMs;
}

export function answerAsk(run: Run, { askId, answer, files, at }: EventOf<'ask_answered'>): void {
  const ask = openAskOf(run, askId);
  const agent = agentOf(run, ask.agentId);
  close(run, ask, { how: 'answered', answer, files, shown: ask.files, options: ask.options, uploads: ask.uploads });
  run.lastAnswered = askId;
  // The next open ask is shown at once, and work goes on when none is left.
  run.holdFrom = run.asks.size > 0 ? at : undefined;
  const input = ask.optionInputs?.[ask.options?.indexOf(String(answer)) ?? -1] ?? answer;
  if (ask.action === undefined) Object.assign(agent, { state: ask.next, input, askId });
  else agent.sequel = { type: 'action', action: ask.action, answer };
  setStatus(run, agent, 'ready');
}

export function expireAsk(run: Run, { askId, at }: EventOf<'ask_expired'>): void {
  const ask = openAskOf(run, askId);
  const agent = agentOf(run, ask.agentId);
  const { timeoutNext, deadline = at } = ask;
  close(run, ask, { how: 'expired', deadline, ask: timeoutNext === undefined ? ask : undefined });
  run.holdFrom = undefined;
  agent.askId = askId;
  if (timeoutNext !== undefined) {
    setStatus(run, Object.assign(agent, { state: timeoutNext }), 'ready');
    return;
  }
  setStatus(run, agent, 'failed');
  agent.failure = {
    code: 'ask_expired',
    message: `${agent.state}: no answer came within ${ask.timeout?.text}, and the ask has no timeout_next. A resume with no answer asks again.`,
  };
}

export function reopenAsk(run: Run, event: EventOf<'ask_reopened'>): void {
  const expired = run.closedAsks.get(event.expiredId);
  if (expired?.how === 'expired') expired.ask = undefined;
  agentOf(run, event.agentId).askId = undefined;
  openAsk(run, event);
}

function openAskOf(run: Run, askId: string): Ask {
  const ask = run.asks.get(askId);
  if (!ask) throw new Error(`${askId} is not open`);
  return ask;
}

function close(run: Run, ask: Ask, closed: ClosedAsk): void {
  run.asks.delete(ask.id);
  run.closedAsks.set(ask.id, closed);
}
