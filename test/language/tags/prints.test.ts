import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printsOf, SEEDED, tagSoup } from '../texts.js';

test.each([
  ['a<print>one</print>b<print> two\n</print>', ['one', ' two\n']],
  ['<print><goto>A</goto></print>', ['<goto>A</goto>']],
  ['<result><print>no</print></result><print>yes</print>', ['yes']],
  ['<ask next="A"><print>no</print></ask>', []],
  ['<goto input="<print>no</print>">A</goto><print>yes</print>', ['yes']],
  ['Use `<result>` and `<print>`. <print>yes</print>', ['yes']],
  ["<ask the user's view> <print>yes</print>", ['yes']],
  ['<printer>no</printer><print>cut', []],
])('reads %j, whole or a character at a time', (text, prints) => {
  expect(printsOf([text])).toEqual(prints);
  expect(printsOf([...text])).toEqual(prints);
});

test('a print is shown with the chunk that closes it', () => {
  expect(printsOf(['<pri', 'nt>now</print'])).toEqual([]);
  expect(printsOf(['<pri', 'nt>now</print', '>'])).toEqual(['now']);
});

test('chunking does not matter', () => {
  fc.assert(
    fc.property(tagSoup, fc.array(fc.nat(300), { size: 'medium' }), (text, cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const chunks = edges.map((start, index) => text.slice(start, edges[index + 1]));
      expect(printsOf(chunks)).toEqual(printsOf([text]));
      expect(printsOf(text.split(''))).toEqual(printsOf([text]));
    }),
    SEEDED,
  );
});
