import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import { messageOf, RayError } from '../base/error.js';
import { askOpenedBy, type JournalEntry } from '../machine/events.js';
import { encodeLine } from './journal-line.js';

/** The longest that a script step's record waits for its flush. It is written at once, so only a power cut can lose it. */
const LAZY_FLUSH_MS = 200;

/** Appends to a journal that this process owns. */
export class JournalWriter {
  private readonly fd: number;
  private lazyFlush: NodeJS.Timeout | undefined;
  private broken: RayError | undefined;
  private prepared = false;

  /** `size` is where the sound part of the journal ends. */
  constructor(
    private readonly path: string,
    private size: number,
  ) {
    this.fd = openSync(path, 'r+');
  }

  /** Returns once the entries are written, and flushed if any of them must be. */
  append(entries: JournalEntry[]): void {
    if (this.broken) throw this.broken;
    if (entries.length === 0) return;
    const bytes = Buffer.from(this.prepare() + entries.map(encodeLine).join(''));
    if (fstatSync(this.fd).size !== this.size) {
      this.broken = new RayError('conflict', `${this.path} was changed by another process, so this one has stopped.`);
      throw this.broken;
    }
    try {
      for (let done = 0; done < bytes.length; ) done += writeSync(this.fd, bytes, done, undefined, this.size + done);
      if (entries.some(mustFlush)) this.flush();
      else this.lazyFlush ??= setTimeout(() => this.flushLazily(), LAZY_FLUSH_MS).unref();
    } catch (error) {
      // None of the batch was acted on, so none of it may be found later.
      ftruncateSync(this.fd, this.size);
      throw this.fail(error);
    }
    this.size += bytes.length;
  }

  close(): void {
    if (this.lazyFlush) this.flushLazily();
    closeSync(this.fd);
  }

  /** Before the first write: drops a torn line, and gives the newline that a whole last line may lack. */
  private prepare(): string {
    if (this.prepared) return '';
    this.prepared = true;
    if (fstatSync(this.fd).size > this.size) ftruncateSync(this.fd, this.size);
    const last = Buffer.alloc(1);
    readSync(this.fd, last, 0, 1, this.size - 1);
    return last.toString() === '\n' ? '' : '\n';
  }

  private flush(): void {
    clearTimeout(this.lazyFlush);
    this.lazyFlush = undefined;
    fdatasyncSync(this.fd);
  }

  private flushLazily(): void {
    try {
      this.flush();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): RayError {
    const wayOut = 'Nothing reported so far is lost. Free some space or mend the disk, then resume.';
    this.broken = new RayError('unavailable', `cannot write ${this.path}: ${messageOf(error)}. ${wayOut}`, {
      cause: error,
    });
    return this.broken;
  }
}

/** Asks, answers, paid steps and endings are on disk before anything acts on them or reports them. */
function mustFlush(entry: JournalEntry): boolean {
  if (entry.type === 'note') return false;
  if (entry.type === 'step_started') return entry.approved === true;
  return entry.type !== 'step_finished' || entry.backend !== undefined || askOpenedBy(entry) !== undefined;
}
