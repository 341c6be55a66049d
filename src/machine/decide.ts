import { advance } from './advance.js';
import type { Actor, Answer, Verdict } from './ask.js';
import type { EventBody, RunEvent } from './events.js';
import { recordOutcome } from './outcome.js';
import { decideResume } from './resume.js';
import { type Run, runningAgents } from './run.js';
import type { Pace, Settings } from './setup.js';
import type { StepOutcome } from './step.js';

export interface Resume {
  type: 'resume';
  answer?: Answer;
  /** These replace the stored ones. */
  settings: Partial<Settings>;
  /** Left out when the command is handed to an owner, whose pace holds. */
  pace?: Pace;
  /** Whether, with no answer, failed steps are tried again. False for a wake-up that nobody asked for. */
  retry: boolean;
}

/** What one process can hand to the owner of a run. */
export type Request = Resume | ({ type: 'cancel' } & Actor) | { type: 'show'; askId: string; tick?: number };

export type Command =
  | Request
  /** Fires timers, starts steps or ends the run. Repeat it until it gives no events. */
  | { type: 'advance' }
  | { type: 'outcome'; agentId: string; stepId: string; outcome: StepOutcome }
  /** The steps marked as running are not: their owner is gone. */
  | { type: 'recover' };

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
