// What clients, the Temporal workflow and workers send each other. Temporal stores all of it, so it is a stored format.
import type { Verdict } from '../machine/ask.js';
import type { Request } from '../machine/command.js';
import type { JournalEntry, Note } from '../machine/events.js';
import type { Snapshot } from '../machine/snapshot.js';
import type { StepOutcome, StepRequest } from '../machine/step.js';

export const WORKFLOW_TYPE = 'rayRun';
export const UPDATE = 'request';

/** `halt` ends the running steps and keeps the run. */
export type Order = Request | { type: 'halt' };

export interface Reply {
  verdict: Verdict;
  /** The run's last entry before the order, and after it. */
  before: number;
  after: number;
  /** Whether the run was already going, for another caller. */
  joined: boolean;
}

/** A step that a worker has taken on. */
export interface Job {
  id: string;
  /** The worker's own task queue. */
  host: string;
  /** How long that worker may be silent before it counts as lost. */
  patienceMs: number;
}

export type Host = Omit<Job, 'id'>;

export interface Progress {
  notes: Note[];
  outcome?: StepOutcome;
}

/** On the queue of the workflow itself, so that they never wait behind steps. */
export interface JournalActivities {
  loadJournal(runId: string): Promise<{ snapshot: Snapshot; offset: number }>;
  /** Returns the new offset. */
  extendJournal(runId: string, offset: number, entries: JournalEntry[]): Promise<number>;
}

/**
 * An activity cannot outlive a continue-as-new, and a step may take hours. So one activity starts a step, and if that
 * takes more than a moment others follow it, from this execution or the next.
 */
export interface StepActivities {
  startStep(request: StepRequest): Promise<Progress & { job: Job }>;
  /** `seen` counts the notes already received. Gives nothing if the worker no longer has the job. */
  followStep(jobId: string, seen: number, stop: boolean): Promise<Progress | undefined>;
  /** With `end`, also ends what the run's steps left in the background. */
  releaseRun(runId: string, end: boolean): Promise<void>;
}

/** Where a step goes when its agent has no host. */
export function stepQueueOf(queue: string): string {
  return `${queue}-steps`;
}
