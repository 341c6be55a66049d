import type { Actor, Answer } from './ask.js';
import type { Pace, Settings } from './setup.js';
import type { StepOutcome } from './step.js';
import type { Text } from './text.js';

export interface Resume {
  type: 'resume';
  answer?: Answer;
  signal?: Signal;
  /** Whether the caller may leave before the outcome, and so may not have heard of a failure. */
  detached?: boolean;
  /** These replace the stored ones. */
  settings: Partial<Settings>;
  /** Left out when the command is handed to an owner, whose pace holds. */
  pace?: Pace;
  /** Whether, with no answer, failed steps are tried again. False for a wake-up that nobody asked for. */
  retry: boolean;
}

/** An event from outside, for a state that waits for it. A repeat has the same `id`. */
export interface Signal extends Actor {
  id: string;
  event: string;
  payload: Text;
}

export interface Steering extends Actor {
  type: 'steer';
  id: string;
  agentId?: string;
  text: Text;
}

/** What one process can hand to the owner of a run. */
export type Request =
  | Resume
  | Steering
  | ({ type: 'cancel' | 'pause' } & Actor)
  | { type: 'show-failure' }
  | { type: 'show'; askId: string; tick?: number };

export type Command =
  | Request
  /** Fires timers, starts steps or ends the run. Repeat it until it gives no events. */
  | { type: 'advance' }
  | { type: 'outcome'; agentId: string; stepId: string; outcome: StepOutcome }
  /** The steps marked as running are not: their owner is gone. */
  | { type: 'recover' };
