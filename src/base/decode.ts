import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** A file's text: UTF-8, or what its byte-order mark says. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/** The text of a file that people edit, where a line end means the same on every platform. */
export function decodeSource(bytes: Uint8Array): string {
  return decodeText(bytes).replace(/\r\n?/g, '\n');
}
