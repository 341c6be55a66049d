import type { Actor, Verdict } from '../../machine/ask.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Pace, Settings } from '../../machine/setup.js';
import type { AnswerInput } from '../answers/answer.js';

export interface JournalFeed {
  read(): AsyncIterable<JournalEntry>;
}

export interface ResumeRequest {
  answer?: AnswerInput;
  signal?: SignalInput;
  settings?: Partial<Settings>;
  /** Whether, with no answer, failed steps are tried again. False for a wake-up that nobody asked for. */
  retry: boolean;
}

export interface SignalInput extends Omit<Actor, 'step'> {
  event: string;
  /** The input of the state that waits for it. */
  input?: string;
  /** A repeat with the same id does nothing. */
  id?: string;
}

export interface SteerInput extends Omit<Actor, 'step'> {
  text: string;
  /** By default the only agent that is in a turn, else `main`. */
  agentId?: string;
  id?: string;
}

export interface DriveOptions {
  /** Under `eager` the run is also let go during a long wait: resume it at `run.nextTimerAt`. */
  pace: Pace;
  /** Ends the running steps, and keeps the run. */
  signal?: AbortSignal;
  /** Lets the running steps finish, and starts no more. */
  drain?: AbortSignal;
  /** When the caller stops waiting. The run then goes on without it, as it does if the caller is killed. */
  detachAt?: number;
  /** Whether to let go of a run that only waits, rather than stay for its timers and events. */
  letsGo?(run: Run): boolean;
  /** Whether the caller will now put the oldest open ask to someone who may answer without its id. */
  shows?(run: Run, verdict: Verdict): boolean;
  /** Called when another process has the run, so that this call will wait and record nothing meanwhile. */
  onHandOver?(): void;
  /** Called for each entry that this call records, once it is recorded. `run` may be a few entries ahead. */
  onEvent?(entry: JournalEntry, run: Run): void;
}

export interface RunHandle {
  runId: string;
  verdict: Verdict;
  /** Settles when the run has ended, asks with no step running, is let go, or was stopped by a signal. */
  stopped: Promise<Stop>;
}

export interface Stop {
  run: Run;
  verdict: Verdict;
  interrupted: boolean;
  /** The caller's time is up, and the run goes on. */
  detached?: boolean;
  /** Why the files of an open ask could not be put in place. */
  warning?: string;
}
