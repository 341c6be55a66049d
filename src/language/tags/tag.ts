export const TAG_NAMES = [
  'goto',
  'reset',
  'call',
  'function',
  'result',
  'fork',
  'ask',
  'join',
  'call-workflow',
  'function-workflow',
  'fork-workflow',
  'reset-workflow',
] as const;

export type TagName = (typeof TAG_NAMES)[number];

/** The attributes whose value is the name of a state. */
export const STATE_ATTRIBUTES: string[] = ['return', 'next', 'timeout_next'];

export interface Tag {
  name: TagName;
  attributes: Record<string, string>;
  /** A target, specifier or question is trimmed; a result is as written. */
  body: string;
}

/** What one output asks for: workers to start, and the agent's own move. A fork's `next` is given as a `goto`. */
export interface Transition {
  forks: Tag[];
  move: Tag;
}

/** One entry of `allowed_transitions`. `target` and `payload` stand for the tag's body. */
export interface AllowedTransition {
  tag: TagName;
  target?: string;
  payload?: string;
  /** `return`, `next`, `input`, `timeout` and so on, as text. */
  attributes: Record<string, string>;
  line?: number;
}

/** Something wrong in a file, as a value, so that lint can report them all and a run can stop at the first. */
export interface Problem {
  severity: 'error' | 'warning';
  /** The lint check that it belongs to. */
  check: string;
  /** The cause and the way out, without the file's name. */
  message: string;
  line?: number;
}
