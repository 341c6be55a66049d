import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYaml } from '../../../src/language/yaml/yaml.js';
import { SEEDED } from '../texts.js';

test('gives data, lines, and scalars as written', () => {
  const { data, lineOf, textOf, problems } = parseYaml('# note\nv: 1.10\nlist:\n  - a\n  - { b: 1 }\n');
  expect({ data, problems }).toEqual({ data: { v: 1.1, list: ['a', { b: 1 }] }, problems: [] });
  expect([['v'], ['list', 1, 'b'], ['list', 0, 'none'], ['none']].map(lineOf)).toEqual([2, 5, 4, undefined]);
  expect(textOf(['v'])).toBe('1.10');
});

test.each([
  ['[yes, 2024-01-01, 1:30, 1_000, 0b11, -0x1]', ['yes', '2024-01-01', '1:30', '1_000', '0b11', '-0x1']],
  ['[007, 0x1F, 0o17, -.5, 1e3, .inf, TRUE, ~]', [7, 31, 15, -0.5, 1000, Infinity, true, null]],
  ['{\n  "b": [1],\n}', { b: [1] }],
  ['[\n  b\n]', ['b']],
  ['x\ufffe\uffff', 'x\ufffe\uffff'],
  ['!env [!x B]', ['B']],
  ['|\n  echo "\x1b[1m\x9f"', 'echo "\x1b[1m\x9f"\n'],
])('reads %j', (text, a) => {
  expect(parseYaml(`a: ${text}\nz: 1`)).toMatchObject({ data: { a, z: 1 }, problems: [] });
});

test.each([
  ['a: # note\n  &x 1.0 # more', ['a'], 1],
  ['a:\n  -\n  - x\n  - 1.0', ['a', 2], 4],
  ['a: [b: 2,\n  c: 1.0]', ['a', 1, 'c'], 2],
  ['a:\n  { b,\n    c: 1.0 }', ['a', 'c'], 3],
  ['? a\n? b\n: 1.0', ['b'], 2],
])('finds the 1.0 in %j', (text, path, line) => {
  const { lineOf, textOf } = parseYaml(text);
  expect([textOf(path), lineOf(path)]).toEqual(['1.0', line]);
});

test('anchors and merges work, many times over', () => {
  const uses = Array.from({ length: 1000 }, (_, n) => `s${n}: { <<: *base, n: ${n} }`);
  expect(parseYaml(`base: &base { a: 1 }\n${uses.join('\n')}`).data.s999).toEqual({ a: 1, n: 999 });
});

test('__proto__ is a key like any other', () => {
  const { data } = parseYaml('__proto__: { admin: true }');
  expect([Object.keys(data), data.admin]).toEqual([['__proto__'], undefined]);
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
const mergeBomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} { <<: [${Array(9).fill(`*a${n}`)}] }`);

test.each([
  ['a repeated key', 'a: 1\nb: 2\na: 3', 'a is given twice', 3],
  ['an unquoted colon', 'a: 1\nb: Use when: x', 'in quotes', 2],
  ['an unquoted variable', 'input: {{input}}', 'in quotes', 1],
  ['an open quote', 'a: 1\nb: "x\nc: y"', 'not closed', 2],
  ['an open bracket', 'a: 1\nb: [x\n\nc: 3', 'not closed', 2],
  ['a line with no key', 'a: 1\nb\nc: 3', 'not "key: value"', 2],
  ['a first key with no space after it', 'a:1\nb: 2', 'not "key: value"', 1],
  ['an item among keys', 'a: 1\n- b', 'not "key: value"', 2],
  ['a Windows path in double quotes', 'a: "C:\\Users"', 'Use single quotes', 1],
  ['an unknown alias', 'a: *b', 'names no anchor', 1],
  ['a cycle', 'a: &x [*x]', 'contains itself', 1],
  ['two documents', 'a: 1\n---\nb: 2', 'more than one document', 2],
  ['a no-break space after a key', 'a: 1\nb:\u00a02\nc: 3', 'no-break space', 2],
  ['a no-break space after the only key', 'a:\u00a01', 'no-break space', 1],
  ['a no-break space after a dash', 'a:\n  -\u00a0x', 'no-break space', 2],
  ['a no-break space in an item', 'a:\n  - tag:\u00a0goto', 'no-break space', 2],
  ['an indent of no-break spaces', 'a:\r\n\u00a0\u00a0b: 1', 'no-break space', 2],
  ['a block indented by no-break spaces', 'a: |\n\u00a0\u00a0text\nb: 1', 'no-break space', 2],
  ['an alias bomb', `a0: &a0 [x]\n${bomb.join('\n')}`, 'alias', undefined],
  ['a merge bomb', `a0: &a0 { x: 1 }\n${mergeBomb.join('\n')}`, 'alias', undefined],
  ['deep nesting', `${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'cannot be read', 1],
])('refuses %s', (_, text, cause, line) => {
  const { data, problems } = parseYaml(text);
  expect(data).toBeUndefined();
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining(cause), line }]);
});

test('a no-break space within a value or a comment is text', () => {
  const text = '# a:_b\na: 5_km\nb: |\n  Note:_x\n  _y\nc: "x\n  _y"\nd: x\n  Note:_y\n'.replaceAll('_', '\u00a0');
  const { data, problems } = parseYaml(text);
  expect(problems).toEqual([]);
  expect(Object.values(data).join('|').replaceAll('\u00a0', '_')).toBe('5_km|Note:_x\n_y\n|x _y|x Note:_y');
});

test('never throws', () => {
  const unit = fc.constantFrom(...'a1:-[]{},"\'#|>!?% \u00a0\n\t', '&x ', '*x', '<<: ', '---\n', '!!set ', '!!binary ');
  fc.assert(
    fc.property(fc.string({ unit, size: 'medium' }), (text) => {
      const { data, problems, lineOf } = parseYaml(text);
      lineOf(['a', 0]);
      expect(problems.length === 0 || data === undefined).toBe(true);
    }),
    { ...SEEDED, numRuns: 500 },
  );
});
