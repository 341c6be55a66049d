// Refuses an answer that is not valid text. Decoding it leniently would alter it, and an answer cannot be taken back.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { RayError } from '../../base/error.js';
import { unlessMissing } from '../../store/files.js';

/** UTF-8, or what the byte-order mark says. The mark is dropped. */
export function decodeStrictly(bytes: Uint8Array, name: string): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    return decoder.decode(bytes);
  } catch {
    throw notText(name, encoding);
  }
}

/** For an argument or variable, which Node has already decoded. Only Linux still has its bytes, in `/proc/self/`. */
export function checkValidUtf8(text: string | undefined, name: string, source: 'cmdline' | 'environ'): void {
  if (!text?.includes('\ufffd')) return;
  const bytes = unlessMissing(() => readFileSync(`/proc/self/${source}`));
  if (bytes && !isUtf8(bytes) && !bytes.includes(text)) throw notText(name, 'utf-8');
}

function notText(name: string, encoding: string): RayError {
  const cause = `${name} is not valid ${encoding.toUpperCase()}, so its text would be altered`;
  return new RayError(
    'usage',
    `${cause}. Nothing was changed. Save it as UTF-8, or convert it with iconv, and try again.`,
  );
}
