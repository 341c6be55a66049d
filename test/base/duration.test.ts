import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/base/duration.js';
import { SEEDED } from '../language/texts.js';

test.each([
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  [' 1H 30M ', 5_400_000],
  ['1.5h', 5_400_000],
  ['500ms', 500],
  ['7d', 604_800_000],
  ['1µs', 1],
  ['0', 0],
])('%j is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '90', '-5s', 'h', '1w', '5 months', '1h30', '1e3s', '1..5h', '99999999d'])(
  '%j is no duration',
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);

test('a formatted duration reads back the same', () => {
  expect([0, 1500, 90_000_000].map(formatDuration)).toEqual(['0s', '1s500ms', '1d1h']);
  fc.assert(
    fc.property(fc.nat(), (ms) => parseDuration(formatDuration(ms)) === ms),
    SEEDED,
  );
});
