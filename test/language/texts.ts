import fc from 'fast-check';
import { createPrintReader } from '../../src/language/prints.js';

const PIECES = [
  ...['<goto>', '</goto>', '<goto ', '<result>', '</result>', '<ask>', '<ask ', '</ask>', '<print>', '</print>'],
  ...['<print>shown</print>', '<goto>A</goto>', '<function-workflow ', '</function-workflow>', '<results>', '<pri'],
  ...['nt>', 'input="', "a='", '"', "'", '>', '<', '/', '=', '`', ' ', '\n', 'A', '😀', '__proto__="x"', '{{input}}'],
];

/** Text made of parts of tags, in any order. */
export const tagSoup = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' })
  .map((parts) => parts.join(''));

export const SEEDED = { seed: Number(process.env.SEED ?? 5), numRuns: 2000 };

export function printsOf(chunks) {
  const prints = [];
  const read = createPrintReader((text) => prints.push(text));
  for (const chunk of chunks) read(chunk);
  return prints;
}
