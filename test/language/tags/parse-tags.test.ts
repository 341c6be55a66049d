import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mentionsTag, parseTags } from '../../../src/language/tags/parse-tags.js';
import { TAG_NAMES } from '../../../src/language/tags/tag.js';
import { printsOf, SEEDED, tagSoup } from '../texts.js';

const found = (text) => parseTags(text).tags.map(({ name, body }) => `${name}:${body}`);

test.each(TAG_NAMES)('finds <%s> anywhere in the text', (name) => {
  const text = `a < b <${name}>X</${name}> after`;
  expect(printsOf([text])).toEqual([]);
  expect(parseTags(text)).toEqual({
    tags: [{ name, attributes: {}, body: 'X', offset: 6, end: text.length - ' after'.length }],
    malformed: [],
  });
});

test('attributes take either quote, and may hold >, tags and line breaks', () => {
  const text = `<goto\r\n input="a > 'b'\n<print>p</print>" x = '<result>"</result>' e="" >A</goto>`;
  const { tags } = parseTags(text);
  expect(tags.map((tag) => tag.attributes)).toEqual([
    { input: "a > 'b'\n<print>p</print>", x: '<result>"</result>', e: '' },
  ]);
  expect(printsOf([text])).toEqual([]);
});

test('an attribute may have any name', () => {
  const { attributes } = parseTags('<fork __proto__="p" item-id="1">W</fork>').tags[0];
  expect(Object.entries(attributes)).toEqual([
    ['__proto__', 'p'],
    ['item-id', '1'],
  ]);
  expect(attributes.constructor).toBeUndefined();
});

test.each([
  ['<goto>\n A \n</goto>', ['goto:A']],
  ['<ask> Well? </ask>', ['ask:Well?']],
  ['<result> as written\n</result>', ['result: as written\n']],
  ['<results>x</results> <gotos>A</gotos> <call-me>A</call-me> <result2>x</result2>', []],
  ['<result><goto>A</goto></result>', ['result:<goto>A</goto>']],
  ['<result>no <result>yes</result>', ['result:no <result>yes']],
  ['<ask><result>x</result></ask>', ['ask:<result>x</result>']],
  ['<print><goto>A</goto></print><goto>B</goto>', ['goto:B']],
  ['I will use <goto> now.\n<goto>A</goto>', ['goto:A']],
  ['I will use `<result>` now.\n<result>done</result>', ['result:done']],
  ['With `<ask next="B">`: <ask next="B">Well?</ask>', ['ask:Well?']],
  ['No <result> or <print> yet. <goto>A</goto>', ['goto:A']],
  ['Like <goto input="… <goto input="x">A</goto>', ['goto:A']],
  ['`<goto>A</goto>`', ['goto:A']],
  ['A std::vector<result> of <function> items', []],
])('reads %j', (text, tags) => {
  expect(found(text)).toEqual(tags);
  expect(parseTags(text).malformed).toEqual([]);
});

test.each([
  ['Done. <goto>A', 'must hold one name'],
  ['<goto>A</reset>', 'end with </goto>'],
  ['<goto><b>A</b></goto>', 'must hold one name'],
  ['<result>cut off', 'never closed'],
  ['So <ask next="A">Well?', 'never closed'],
  ['<call return=R>A</call>', 'name="value"'],
  ['<goto input="open>A</goto>', 'name="value"'],
  ['<fork next=N>V</fork><fork next="N">W</fork>', 'opening <fork>'],
])('calls %j malformed', (text, cause) => {
  expect(parseTags(text).malformed).toEqual([expect.stringContaining(cause)]);
});

test.each([
  ['<goto>A</goto>', true],
  ['Use the `<result>` tag', true],
  ['<ask next="A">', true],
  ['echo "<fork $attributes>W</fork>"', true],
  ['<results> <print>x</print>', false],
  ['sort <result -o sorted.txt; wc <ask -l', false],
])('mentionsTag(%j) is %s', (text, expected) => {
  expect(mentionsTag(text)).toBe(expected);
});

test('any text parses, and each tag stands where its offset says', () => {
  fc.assert(
    fc.property(fc.oneof(tagSoup, fc.string({ unit: 'binary' })), (text) => {
      const { tags } = parseTags(text);
      expect(tags.filter(({ name, offset }) => !text.startsWith(`<${name}`, offset))).toEqual([]);
    }),
    SEEDED,
  );
});

describe('work', () => {
  /** How many characters the parser looks at. The stand-in has only the methods whose cost it knows. */
  function workFor(text) {
    let work = 0;
    const charge = (cost, value) => {
      work += cost;
      return value;
    };
    parseTags({
      length: text.length,
      charAt: (at) => charge(1, text.charAt(at)),
      slice: (start, end) => charge(end - start, text.slice(start, end)),
      startsWith: (part, at) => charge(part.length, text.startsWith(part, at)),
      indexOf(part, from = 0) {
        const at = text.indexOf(part, from);
        return charge((at < 0 ? text.length : at + part.length) - from, at);
      },
      toString: () => text,
    });
    return work;
  }

  test.each(['<goto ', '<goto a="', `<goto a='<goto a="`, '<result>', '<ask a="x">', '<', '</goto>', '<goto>A</goto>'])(
    'is linear in %j repeated',
    (unit) => {
      const text = unit.repeat(5000);
      expect(workFor(text)).toBeGreaterThan(text.length);
      expect(workFor(text)).toBeLessThan(12 * text.length);
    },
  );

  test('is linear in any repeated text', () => {
    fc.assert(
      fc.property(tagSoup, (unit) => {
        const text = unit.repeat(200);
        expect(workFor(text)).toBeLessThanOrEqual(16 * text.length);
      }),
      { ...SEEDED, numRuns: 200 },
    );
  });

  test('an output at the size limit does not overflow a stack', () => {
    const text = `<goto input="${'x'.repeat(16 * 2 ** 20)}">A</goto><print>p</print>`;
    expect(parseTags(text).tags).toHaveLength(1);
    expect(printsOf([text])).toEqual(['p']);
  });
});
