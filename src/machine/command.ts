import type { Actor, Answer } from './ask.js';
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
