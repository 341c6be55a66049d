import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { expandEnvironment } from '../../../src/workflow/manifest/environment.js';
import { defaultManifest } from '../../../src/workflow/manifest/manifest.js';
import { parseManifest } from '../../../src/workflow/manifest/parse.js';
import { manifestSchema } from '../../../src/workflow/manifest/schema.js';

const parse = (text: string) => parseManifest(text, 'workflow.yaml', 'folder');

test('every key is read', () => {
  const manifest = parse(`
id: 007
name: Vendors
description: Checks one.
input: { mode: Required, label: Vendor, description: Its name. }
default_budget: "5.0"
requires_human_input: "False"
working_directory: ../work
environment: { TOKEN: "\${SECRET}", VERSION: 1.10, EMPTY: }
backend: { name: pi, options: { provider: x } }
pin: true
skills: a, b
`);
  expect(manifest).toEqual({
    id: '007',
    name: 'Vendors',
    description: 'Checks one.',
    input: { mode: 'required', label: 'Vendor', description: 'Its name.' },
    defaultBudget: 5,
    requiresHumanInput: false,
    workingDirectory: '../work',
    environment: { TOKEN: '${SECRET}', VERSION: '1.10', EMPTY: '' },
    backend: { name: 'pi', options: { provider: 'x' } },
    pin: true,
    skills: ['a', 'b'],
    warnings: [],
  });
});

test.each(['', '# nothing', 'name:\ninput:\ndefault_budget:', 'requires_human_input: AUTO'])(
  '%j gives the defaults',
  (text) => {
    expect(parse(text)).toEqual(defaultManifest('folder'));
  },
);

test.each([
  ['name: a\ndefault_budget: -1', 'workflow.yaml:2: default_budget must be a number'],
  ['input:\n  label: a\n  mode: maybe', 'workflow.yaml:3: input.mode must be required, optional or none.'],
  ['requires_human_input: perhaps', 'workflow.yaml:1: requires_human_input must be'],
  ['environment:\n  A: [1]', 'workflow.yaml:2: environment.A must be text.'],
  ['name: a\ndescription: Use when: x', 'workflow.yaml:2: the YAML cannot be read'],
])('%j is an error', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('an unknown key warns', () => {
  expect(parse('default_budgte: 1\ninput:\n  lable: a\n__proto__: 1').warnings).toEqual([
    'workflow.yaml:1: the key default_budgte means nothing here and is ignored. Did you mean default_budget?',
    'workflow.yaml:3: the key input.lable means nothing here and is ignored. Did you mean label?',
    'workflow.yaml:4: the key __proto__ means nothing here and is ignored.',
  ]);
});

test('the schema can be published', () => {
  expect(z.toJSONSchema(manifestSchema, { io: 'input' }).properties).toHaveProperty('input.properties.mode.enum');
});

test('the environment is expanded in one pass', () => {
  const templates = { A: '${X}-${Y}', B: '$X ${GONE}${constructor}' };
  expect(expandEnvironment(templates, { X: '${Y}$&', Y: '' })).toEqual({
    values: { A: '${Y}$&-', B: '$X ' },
    unset: ['GONE', 'constructor'],
  });
});
