import { readFileSync, writeFileSync } from 'node:fs';

const MEMORY_CHARS: number = 256 * 1024;

/** A running script's stdout. The bulk waits on disk, since 64 scripts may each print 16 MiB at once. */
export class Spool {
  private readonly file: string;
  /** In characters. After a failed write the file may hold more. */
  private spilt = 0;
  private tail = '';
  private diskFailed = false;

  constructor(file: string) {
    this.file = file;
  }

  add(chunk: string): void {
    this.tail += chunk;
    if (this.tail.length < MEMORY_CHARS || this.diskFailed) return;
    try {
      writeFileSync(this.file, this.tail, { flag: this.spilt === 0 ? 'w' : 'a' });
      this.spilt += this.tail.length;
      this.tail = '';
    } catch {
      // A full disk is no reason to end a script halfway.
      this.diskFailed = true;
    }
  }

  read(): string {
    return this.spilt === 0 ? this.tail : readFileSync(this.file, 'utf8').slice(0, this.spilt) + this.tail;
  }
}
