import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlainYaml } from '../../src/language/plain-yaml.js';
import { parseAnyYaml } from '../../src/language/yaml.js';

test('whatever the quick reader accepts, the YAML parser reads alike', () => {
  const pieces = [
    'a',
    'b c',
    'é',
    '1',
    '1.10',
    '1.2.3',
    '2_A.md',
    'k',
    'true',
    'Null',
    ':',
    ' ',
    '#',
    ',',
    '"',
    "'",
    '[',
    ']',
    '-',
    '|',
    '\\',
    '\t',
  ];
  const word = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const shaped = (...shapes: string[]) =>
    fc.tuple(fc.constantFrom(...shapes), word).map(([shape, text]) => shape.replace('_', text));
  const value = shaped(
    ' _',
    ' a_',
    '\n  - { k: _ }',
    '\n  - {k: a}\n  - { k: a, b: _}',
    '\n  - { k: a, _: b }',
    ' "_"',
    " '_'",
    ' [a,_]',
    ' >\n  _',
    ' |-\n  a\n  _',
    '\n  - a\n  - _',
    '\n  k: _',
    ' a\n  _',
    ' _\n',
    ' >\n  _\n',
    ' |\n  a\n  \n  _',
    '\n  k: |\n    _\n',
    ' a\n\n  _',
    ' {"k": ["_", 1]}',
    '\n  {\n    "k": "_"\n  }',
  );
  const entry = fc.tuple(fc.constantFrom('a', 'b', 'c-d', 'True', 'toString'), value).map((pair) => pair.join(':'));
  let accepted = 0;
  fc.assert(
    fc.property(
      fc.array(entry, { minLength: 1, maxLength: 2 }),
      fc.constantFrom('', '\n'),
      fc.constantFrom('', '\n'),
      (entries, before, after) => {
        const text = before + entries.join('\n') + after;
        const quick = readPlainYaml(text, parseAnyYaml);
        if (!quick) return;
        accepted += 1;
        const paths = ['a', 'b', 'c-d'].flatMap((key) => [[key], [key, 0], [key, 1], [key, 5], [key, 'k']]);
        const read = ({ data, problems, lineOf, textOf }) => [
          data,
          problems,
          paths.map((path) => [lineOf(path), textOf(path)]),
        ];
        expect(read(quick), text).toEqual(read(parseAnyYaml(text)));
      },
    ),
    { seed: 7, numRuns: 20_000 },
  );
  expect(accepted).toBeGreaterThan(1000);
});
