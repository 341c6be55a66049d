// Forces a garbage collection, to bound the memory that large request bodies take.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

let collect: (() => void) | undefined;

/** Left to itself, V8 keeps the copies of several large bodies before it frees any. */
export function collectGarbage(): void {
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc') as () => void;
  collect();
}
