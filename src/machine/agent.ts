import type { Text } from './text.js';

export type StepKind = 'prompt' | 'script';

/** An immutable point in an agent CLI's conversation. */
export interface Checkpoint {
  backend: string;
  id: string;
  at?: string;
  /** What the conversation has been given so far, such as each skill's hash, so that it is not sent again. */
  told?: Record<string, string>;
}

export type Conversation = Checkpoint | 'latest';

/** What a return restores. */
export interface Position {
  /** Relative to the workflow root, or a URL, or `skill:NAME`. */
  scope: string;
  state: string;
  cwd: string;
  /** Names the task folder. */
  task: string;
  /** How many workflow calls are open. */
  depth: number;
  conversation?: Conversation;
}

export interface Failure {
  code: string;
  message: string;
}

/** What an agent's next step does in place of running its state from the start. */
export type Sequel =
  /** A further turn of the conversation. `mentioned` has the tags that a reminder asks about. */
  | { type: 'reminder' | 'follow-up'; text: Text; mentioned?: string[] }
  /** What a suspended step asked approval for, with the answer. Only `steps/` knows what an action is. */
  | { type: 'action'; action: Text; answer: Text }
  /** A sound output whose target was missing. It is tried again while the state is unchanged, to save a rerun. */
  | { type: 'kept'; output: Text; emitted?: Text; hash: string; conversation?: Checkpoint };

export interface Agent extends Position {
  id: string;
  parent?: string;
  status: 'ready' | 'running' | 'asking' | 'waiting' | 'joining' | 'failed' | 'ended';
  stack: Position[];
  variables: [name: string, value: Text][];
  input?: Text;
  /** The ask that led to this state. */
  askId?: string;
  /** The workers whose results are this state's input. */
  joined?: string[];
  /** Kept until the step is recorded, so that a retry has the same one. */
  stepId?: string;
  sequel?: Sequel;
  /** Passing faults and bad outputs in this step. */
  faults: number;
  badOutputs: number;
  /** For naming workers and new task folders. */
  forks: number;
  tasks: number;
  unjoined: string[];
  /** How many of `unjoined` have not ended. */
  unfinished: number;
  failure?: Failure;
  result?: Text;
}

export function stepKindOf(agent: Agent): StepKind {
  return /\.md$/i.test(agent.state) && agent.sequel?.type !== 'action' ? 'prompt' : 'script';
}
