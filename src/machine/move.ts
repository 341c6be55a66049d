import type { Question } from './ask.js';
import type { Text } from './text.js';

/** A transition with its targets resolved. `scope` and `cwd` are given only where they change. */
export interface Destination {
  scope?: string;
  /** For people: the `skill:NAME` that the tag named, since `scope` is the skill's folder. */
  specifier?: string;
  state: string;
  input?: Text;
  cwd?: string;
}

export type Move =
  | ({ tag: 'goto' | 'join' } & Destination)
  | ({ tag: 'reset' | 'reset-workflow'; newTask: boolean } & Destination)
  | ({ tag: 'call' | 'function' | 'call-workflow' | 'function-workflow'; returnTo: string } & Destination)
  | { tag: 'result'; text: Text }
  | { tag: 'ask'; question: Question };

export interface Fork extends Destination {
  tag: 'fork' | 'fork-workflow';
  /** The state's or workflow's name, for the worker's id. */
  name: string;
  inheritTask: boolean;
  variables: [name: string, value: Text][];
}

export interface Worker extends Fork {
  id: string;
}
