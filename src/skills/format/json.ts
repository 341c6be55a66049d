import { attempt } from '../../base/error.js';

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}
