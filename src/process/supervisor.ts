import type { Readable } from 'node:stream';

export type Environment = Record<string, string | undefined>;

export interface Launch {
  command: string;
  args: string[];
  /** `command` is a line for the platform's shell, and `args` is empty. */
  shell?: boolean;
  cwd: string;
  /** The whole environment. */
  env: Environment;
  /** A text is written at once, and a stream as it comes. Then stdin is closed, as it is from the start without either. */
  stdin?: string | Readable;
  /** The process tree is ended after this long with nothing on stdout or stderr. 0 for no limit. */
  idleMs: number;
  /** Ends the process tree. */
  signal: AbortSignal;
  /** Before the tree is ended, the process gets SIGINT and a moment to write its final output. */
  interruptFirst?: boolean;
  /** Never splits a character. */
  onStdout(text: string): void;
  onStderr?(text: string): void;
}

export type Ending = { stderrTail: string } & (
  | { how: 'exited'; code: number }
  | { how: 'signalled'; signal: string }
  | { how: 'idle' }
  | { how: 'aborted' }
  | { how: 'not-started'; code: string; message: string }
);

/** Starts processes, and can find all that descend from them, even once their parents and ray itself have died. */
export interface Supervisor {
  /** Never rejects. Settles when the process has exited, even if a background child still holds its stdout. */
  run(launch: Launch): Promise<Ending>;
  /** Ends everything started here that is still alive, background children included. */
  endAll(): Promise<void>;
}

/** How a process ended, to follow its name in a message. `whenStopped` is for one that ray ended. */
export function describeEnding(ending: Ending, whenStopped: string): string {
  if (ending.how === 'exited') return `exited with code ${ending.code}`;
  if (ending.how === 'signalled') return `was ended by ${ending.signal}`;
  return ending.how === 'not-started' ? `could not be started: ${ending.message}` : whenStopped;
}
