import { RayError } from '../../base/error.js';
import { MAX_TEXT_BYTES, MIB } from '../../base/limits.js';

/** The largest input or answer, and room for the other fields. */
const MAX_CONTENT_BYTES: number = MAX_TEXT_BYTES + 2 * MIB;
const MAX_VALUES = 10_000;
const MAX_DEPTH = 100;

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('[]{}');

/** Refuses JSON that would be costly to parse, as it arrives. A tiny value takes many times its size in memory. */
export class JsonLimits {
  /** With each escape counted as one byte. */
  private content = 0;
  private values = 0;
  private depth = 0;
  private inString = false;
  private escaped = false;

  add(chunk: Buffer): void {
    this.content += chunk.length;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.escaped) {
        this.escaped = false;
        this.content -= byte === LETTER_U ? 5 : 1;
      } else if (byte === QUOTE) this.inString = !this.inString;
      else if (this.inString) this.escaped = byte === BACKSLASH;
      else if (byte === COMMA) this.values++;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.depth--;
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        this.values++;
        if (++this.depth > MAX_DEPTH) throw pastLimit(`${MAX_DEPTH} levels of nesting`);
      }
    }
    if (this.values > MAX_VALUES) throw pastLimit(`${MAX_VALUES} values`);
    if (this.content > MAX_CONTENT_BYTES) throw pastLimit(`${MAX_TEXT_BYTES / MIB} MiB of text`);
  }
}

export function pastLimit(limit: string): RayError {
  return new RayError('limit', `the request is past the limit of ${limit}. Put the bulk in a file.`);
}
