/** In `next`, in place of a state: the output is returned. No state has this name, since each has an extension. */
export const RESULT = 'result';

export const ACTIONS = ['ask', 'land', 'merge'] as const;
export type Action = (typeof ACTIONS)[number];

/** The settings by which a state says what comes next. Names of states are as written. */
export interface Flow {
  /** The state for any output, or with `branches` for one that matches none. */
  next?: string;
  /** Each value as written, with its state. */
  branches?: [value: string, state: string][];
  /** The path of the JSON field that chooses the branch. */
  switch?: string[];
  /** The name of a file in the scope, or the schema itself. */
  outputSchema?: string | object;
  saveAs?: string;
  newConversation?: boolean;
  retries?: number;
  retryDelayMs?: number;
  onError?: string;
  maxVisits?: number;
  onLimit?: string;
  /** The attributes of an `<ask>`, as a tag would have them. */
  ask?: Record<string, string>;
  wait?: Wait;
  /** Commit the run's change onto the branch that it started from, or onto its own branch alone. */
  land?: true | 'branch';
  /** `all` joined workers, one worker's id, or a branch. The text may hold placeholders. */
  merge?: string | { branch: string };
}

/** The setting by which a `.md` state does its work without a model, if it has one. */
export function actionOf(flow: Flow | undefined): Action | undefined {
  return ACTIONS.find((key) => flow?.[key]);
}

export interface Wait {
  /** Without an event, how long to wait. With one, how long at most. */
  ms?: number;
  event?: string;
  timeoutNext?: string;
}

export const VALUE_NAME: RegExp = /^[A-Za-z_]\w{0,63}$/;
export const EVENT_NAME: RegExp = /^\w[\w.:-]{0,99}$/;
