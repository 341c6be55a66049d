import type { Backend, Turn, TurnResult } from '../../agents/backend.js';
import type { StateSettings } from '../../language/states/prompt-state.js';
import type { Question } from '../../machine/ask.js';

/** How skills add to a prompt step: they may fill in its settings, and they wrap each of its turns. */
export interface Extension {
  settings: StateSettings;
  runTurn(turn: Turn, context: TurnContext): Promise<ExtendedResult>;
}

export interface TurnContext {
  backend: Backend;
  /** What the conversation has been given so far. */
  told?: Record<string, string>;
  /** Whether the turn goes on with a task that the conversation has. It then gets the tools again, and no more text. */
  continues: boolean;
}

export interface ExtendedResult {
  result: TurnResult;
  told?: Record<string, string>;
  /** The names of the skills that were sent. */
  skills?: string[];
  /** An approval that the agent asked for, which suspends the step. */
  question?: Question;
}
