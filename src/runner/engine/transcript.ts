import { appendFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { MIB } from '../../base/limits.js';
import { makeFolder, PRIVATE_FILE } from '../../store/files.js';

const HEAD_CHARS: number = 8 * MIB;
const TAIL_CHARS: number = MIB;

/**
 * What one try of a step printed. The first `HEAD_CHARS` are written as they come. Of anything more, only the last
 * `TAIL_CHARS` are kept, and written at `close`.
 */
export class Transcript {
  private written = 0;
  private tail: string[] = [];
  private tailLength = 0;
  private dropped = 0;

  constructor(private readonly file: string) {}

  add(text: string): void {
    if (text === '') return;
    if (this.written < HEAD_CHARS) {
      this.append(text);
      return;
    }
    this.tail.push(text);
    this.tailLength += text.length;
    if (this.tailLength > 2 * TAIL_CHARS) this.trim();
  }

  close(): void {
    if (this.tailLength === 0) return;
    this.trim();
    this.append((this.dropped > 0 ? `\n[${this.dropped} characters are left out here]\n` : '') + this.tail.join(''));
  }

  private trim(): void {
    const kept = this.tail.join('').slice(-TAIL_CHARS);
    this.dropped += this.tailLength - kept.length;
    this.tail = [kept];
    this.tailLength = kept.length;
  }

  private append(text: string): void {
    try {
      if (this.written === 0) makeFolder(dirname(this.file));
      this.written += text.length;
      appendFileSync(this.file, text, { mode: PRIVATE_FILE });
    } catch {
      // A transcript is an aid to debugging, and not worth a paid step.
    }
  }
}
