/** A shorter call has nothing to gain, and code that loads after the change cannot use the code cache. */
const LONG_CALL_STEPS: number = 50;

let steps: number = 0;

/**
 * Call as each step starts. The handles of an ended process outlast minor collections, which V8 answers by enlarging
 * its young generation again and again, to no use. Only the CLI stops that: the library's process is not ours to tune.
 */
export function keepHeapSmall(): void {
  if (++steps !== LONG_CALL_STEPS) return;
  const growBy = (factor: number): void =>
    process.getBuiltinModule('node:v8').setFlagsFromString(`--semi-space-growth-factor=${factor}`);
  growBy(1);
  // The code cache is saved at exit, and is valid only under the flags that it was saved with.
  process.prependListener('exit', () => growBy(2));
}
