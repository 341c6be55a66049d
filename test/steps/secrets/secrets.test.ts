import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clip } from '../../../src/base/clip.js';
import { Secrets } from '../../../src/steps/secrets/secrets.js';
import { SEED } from '../../support/seed.js';

const SEEDED = { seed: SEED, numRuns: 300 };
const VALUES = { A: 'abababab', B: 'ababababcd', C: 'é€😀 "quoted"', D: 'first line\nsecond line' };
const secrets = new Secrets((name) => VALUES[name]);
for (const name of Object.keys(VALUES)) secrets.declare(name);

const anyText = fc
  .array(fc.constantFrom(...Object.values(VALUES), 'ab', 'a', 'cd', '[A]', ' ', 'first line', 'é€'))
  .map((parts) => parts.join(''));
const cutUp = (whole, cuts) => [0, ...cuts.toSorted((a, b) => a - b)].map((at, n, all) => whole.slice(at, all[n + 1]));

test('masking leaves no secret, and only masks that ray made are filled in again', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const { masked, masks } = secrets.maskAndLocate(text);
      expect(Object.values(VALUES).filter((value) => masked.includes(value))).toEqual([]);
      expect(secrets.reveal(masked, masks)).toBe(text);
    }),
    SEEDED,
  );
});

test('a stream of text or bytes is masked alike wherever its chunks are cut', () => {
  fc.assert(
    fc.property(anyText, fc.array(fc.nat(80)), (text, cuts) => {
      const masker = secrets.stream();
      expect(cutUp(text, cuts).map(masker.write).join('') + masker.end()).toBe(secrets.mask(text));
      expect(Buffer.concat([...secrets.maskBytes(cutUp(Buffer.from(text), cuts))]).toString()).toBe(secrets.mask(text));
    }),
    SEEDED,
  );
});

test('a message that was cut short in a secret loses the start of it too', () => {
  expect(secrets.maskMessage(`ran ${clip(`curl ${VALUES.B}`, 12)} twice`)).toBe('ran curl … twice');
});
