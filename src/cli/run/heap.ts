/** A shorter run gains nothing, and code that loads after the flag changes cannot use the code cache. */
const LONG_CALL_STEPS: number = 50;

let steps: number = 0;

/**
 * Call as each step starts. Stops V8 from growing its young generation, which at 3,000 steps was a third of the peak
 * memory. Only the CLI does this, since the library runs in someone else's process.
 */
export function keepHeapSmall(): void {
  if (++steps !== LONG_CALL_STEPS) return;
  const growBy = (factor: number): void =>
    process.getBuiltinModule('node:v8').setFlagsFromString(`--semi-space-growth-factor=${factor}`);
  growBy(1);
  // The code cache is saved at exit, and is valid only under the flags that it was saved with.
  process.prependListener('exit', () => growBy(2));
}
