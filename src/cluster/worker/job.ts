import { MAX_NOTE_LENGTH, type Note } from '../../machine/events.js';
import type { StepOutcome } from '../../machine/step.js';
import type { Progress } from '../contract.js';

/** Each report costs a few events of history, so notes wait this long for company. */
const NOTES_MS = 1000;
const MAX_NOTES = 1000;
/** A step that the workflow has not asked about for this long has been given to another worker, or to none. */
const ABANDONED_MS = 60_000;
/** An outcome is paid for and does no harm, so it waits out a long absence of the server. */
const OUTCOME_KEPT_MS = 3_600_000;

/** A step on this worker, and what the workflow has not yet heard of it. */
export class RunningJob {
  readonly done: Promise<void>;
  /** When the workflow last asked about it. */
  private followedAt: number = Date.now();
  private readonly stopper: AbortController = new AbortController();
  private readonly listeners: Set<() => void> = new Set();
  private notes: Note[] = [];
  /** How many notes came before `notes`. */
  private dropped = 0;
  private outcome: StepOutcome | undefined;
  private replaced = false;

  constructor(execute: (signal: AbortSignal, onNote: (note: Note) => void) => Promise<StepOutcome>) {
    const onNote = (note: Note): void => void this.notes.push({ ...note, text: note.text.slice(0, MAX_NOTE_LENGTH) });
    this.done = execute(this.stopper.signal, onNote).then((outcome) => {
      this.outcome = outcome;
      for (const listener of this.listeners) listener();
    });
  }

  /** Whether it ended by itself or on the workflow's word. */
  isDone(): boolean {
    return this.outcome !== undefined && !this.replaced;
  }

  isAbandoned(patienceMs: number): boolean {
    return Date.now() - this.followedAt >= Math.max(this.isDone() ? OUTCOME_KEPT_MS : ABANDONED_MS, patienceMs);
  }

  /** Whether the workflow has asked about it lately. */
  isFollowed(patienceMs: number): boolean {
    return Date.now() - this.followedAt < Math.max(ABANDONED_MS, patienceMs);
  }

  stop(): void {
    this.stopper.abort();
  }

  /** Ends it in favour of a later attempt. */
  replace(): void {
    this.replaced = true;
    this.stop();
  }

  /** Waits for the outcome, for notes past `seen`, or for `limitMs`. Safe to repeat. */
  async news(seen: number, limitMs: number): Promise<Progress> {
    this.notes.splice(0, Math.max(seen - this.dropped, 0));
    this.dropped = Math.max(seen, this.dropped);
    const until = Date.now() + limitMs;
    do {
      this.followedAt = Date.now();
      if (!this.outcome && this.notes.length < MAX_NOTES) await this.waitForChange();
    } while (!this.outcome && this.notes.length === 0 && Date.now() < until);
    const notes = this.notes.slice(0, MAX_NOTES);
    return { notes, outcome: notes.length === this.notes.length ? this.outcome : undefined };
  }

  private waitForChange(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.listeners.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, NOTES_MS);
      this.listeners.add(wake);
    });
  }
}
