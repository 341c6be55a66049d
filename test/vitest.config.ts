import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { SlowFirst } from './support/slow-first.js';

export default defineConfig({
  test: {
    root: fileURLToPath(new URL('..', import.meta.url)),
    include: ['test/**/*.test.ts'],
    // Most tests wait for child processes, so there is room for more workers than cores.
    maxWorkers: 5,
    isolate: false,
    sequence: { sequencer: SlowFirst },
    globalSetup: ['test/support/bundle-pi.ts', 'test/support/shared-temporal.ts'],
    // A limit for hangs only. Speed is measured by `npm run bench`.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 80 } },
  },
});
