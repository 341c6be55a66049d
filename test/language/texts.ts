import fc from 'fast-check';
import { createPrintReader } from '../../src/language/tags/prints.js';
import { SEED } from '../support/seed.js';

const PIECES = [
  ...['<goto>', '</goto>', '<goto ', '<result>', '</result>', '<ask>', '<ask ', '</ask>', '<print>', '</print>'],
  ...['<print>shown</print>', '<goto>A</goto>', '<function-workflow ', '</function-workflow>', '<results>', '<pri'],
  ...['nt>', 'input="', "a='", '"', "'", '>', '<', '/', '=', '`', ' ', '\n', 'A', '😀', '__proto__="x"', '{{input}}'],
];

/** Text made of parts of tags, in any order. */
export const tagSoup = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' })
  .map((parts) => parts.join(''));

export const SEEDED = { seed: SEED, numRuns: 2000 };

export function printsOf(chunks) {
  const prints = [];
  const read = createPrintReader((text) => prints.push(text));
  for (const chunk of chunks) read(chunk);
  return prints;
}
