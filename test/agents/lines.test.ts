import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitLines } from '../../src/agents/cli/lines.js';
import { SEED } from '../support/seed.js';

test('the lines are the same however the text is cut into chunks', () => {
  const chunk = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r', '\u2028') });
  const property = fc.property(fc.array(chunk), (chunks) => {
    const got = [];
    const lines = splitLines({
      maxChars: 6,
      skip: /^ab/,
      onLine: (line) => got.push(line),
      onTooLong: () => got.push('too long'),
    });
    for (const text of chunks) lines.write(text);
    lines.end();
    const kept = chunks
      .join('')
      .split('\n')
      .filter((line) => line && !line.startsWith('ab'));
    expect(got).toEqual(kept.map((line) => (line.length > 6 ? 'too long' : line)));
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
});
