import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillTemplate } from '../../src/base/template.js';
import { SEEDED } from '../language/texts.js';

test('set variables are replaced, and others stay as written', () => {
  const text = '{{input}}|{{{input}}}|{{empty}}|{{unset}}|{{ input }}|{{constructor}}';
  const variables = new Map(Object.entries({ input: 'x', empty: '' }));
  expect(fillTemplate(text, variables)).toBe('x|{x}||{{unset}}|{{ input }}|{{constructor}}');
});

test('a value is never searched', () => {
  const value = fc.string({ unit: fc.constantFrom('{{a}}', '{{b}}', '{{', '}}', 'b', '$&', '$1', "$'", '$$') });
  fc.assert(
    fc.property(value, value, (a, b) => {
      expect(fillTemplate('{{a}}{{b}}{{a}}', new Map(Object.entries({ a, b })))).toBe(a + b + a);
    }),
    SEEDED,
  );
});
