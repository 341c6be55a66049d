import { advance } from './advance.js';
import type { Verdict } from './ask.js';
import type { Command } from './command.js';
import type { EventBody, RunEvent } from './events.js';
import { recordOutcome } from './outcome.js';
import { decideResume } from './resume.js';
import { type Run, runningAgents } from './run.js';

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
      return { events: interruptSteps(run) };
    case 'show': {
      const { askId, tick } = command;
      return { events: run.asks.has(askId) && run.lastShown !== askId ? [{ type: 'ask_shown', askId, tick }] : [] };
    }
    case 'cancel':
      if (run.ending && run.ending.status !== 'failed') {
        const message = `run ${run.id} is already ${run.ending.status}, so there is nothing to cancel.`;
        return { events: [], verdict: { kind: 'rejected', code: 'conflict', message } };
      }
      return { events: [...interruptSteps(run), { type: 'run_cancelled', by: command.by, via: command.via }] };
  }
}

function interruptSteps(run: Run): EventBody[] {
  return runningAgents(run).map(({ id, stepId = '' }) => ({ type: 'step_interrupted', agentId: id, stepId }));
}
