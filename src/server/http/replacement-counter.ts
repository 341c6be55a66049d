import type { Readable } from 'node:stream';

const REPLACEMENT = '\ufffd';
const REPLACEMENT_BYTES = '\xef\xbf\xbd';

/**
 * Detects a text field that is not UTF-8. Busboy hides its bytes and decodes each bad one as U+FFFD, which a user may
 * also send on purpose. So a field is bad if the fields hold more U+FFFD than the request did outside its files.
 */
export class ReplacementCounter {
  private sent = 0;

  /** Reading starts on the next tick, so the request must be piped in this one. */
  constructor(request: Readable) {
    this.count(request, 1);
  }

  exclude(file: Readable): void {
    this.count(file, -1);
  }

  wereAddedTo(fields: string[]): boolean {
    return fields.reduce((sum, text) => sum + occurrences(text, REPLACEMENT), 0) > Math.max(this.sent, 0);
  }

  private count(stream: Readable, sign: 1 | -1): void {
    let tail = '';
    stream.on('data', (chunk: Buffer) => {
      const bytes = tail + chunk.toString('latin1');
      this.sent += sign * occurrences(bytes, REPLACEMENT_BYTES);
      // The character may straddle two chunks.
      tail = bytes.slice(1 - REPLACEMENT_BYTES.length);
    });
  }
}

function occurrences(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}
