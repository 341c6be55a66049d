import { advance } from './advance.js';
import type { Verdict } from './ask.js';
import type { Command } from './command.js';
import { decideCancel, decidePause, decideSteer, interruptSteps } from './control.js';
import type { EventBody, RunEvent } from './events.js';
import { recordOutcome } from './outcome.js';
import { decideResume } from './resume.js';
import type { Run } from './run.js';

export interface Decision {
  events: RunEvent[];
  verdict: Verdict;
}

/** What a command leads to. Changes nothing: the caller records the events, applies them, and then acts on them. */
export function decide(run: Run, command: Command, now: number): Decision {
  const { events, verdict = { kind: 'none' } } = choose(run, command, now);
  return { events: events.map((event) => ({ at: now, ...event })), verdict };
}

function choose(run: Run, command: Command, now: number): { events: EventBody[]; verdict?: Verdict } {
  switch (command.type) {
    case 'advance':
      return { events: advance(run, now) };
    case 'outcome':
      return { events: recordOutcome(run, command, now) };
    case 'resume':
      return decideResume(run, command, now);
    case 'recover':
      return { events: interruptSteps(run, true) };
    case 'show': {
      const { askId, tick } = command;
      return { events: run.asks.has(askId) && run.lastShown !== askId ? [{ type: 'ask_shown', askId, tick }] : [] };
    }
    case 'show-failure':
      return { events: run.hasNews ? [{ type: 'failure_shown' }] : [] };
    case 'cancel':
      return decideCancel(run, command);
    case 'pause':
      return decidePause(run, command);
    case 'steer':
      return decideSteer(run, command);
  }
}
