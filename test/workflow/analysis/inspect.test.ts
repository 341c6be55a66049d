import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.js';
import { allowing } from '../support.js';

const FILES = {
  'vendor/workflow.yaml':
    'name: Vendors\ninput: { mode: required, label: Vendor }\ndefault_budget: 5\nbackend: pi\npinn: true',
  'vendor/1_START.md': allowing('tag: reset-workflow, target: ../gate', 'tag: reset-workflow, target: ../gone'),
  'gate/START.md': allowing('tag: ask, next: START'),
};

test('--json prints the workflow, and warnings go to stderr', async () => {
  const { code, json, stderr } = await new Sandbox(FILES).ray(['inspect', 'vendor', '--json']);
  expect(code).toBe(0);
  expect(json).toEqual({
    id: 'vendor',
    name: 'Vendors',
    description: '',
    input: { mode: 'required', label: 'Vendor', description: '' },
    default_budget: 5,
    requires_human_input: true,
    backend: { name: 'pi', options: {} },
    human_input_reason: ['vendor/1_START.md', 'gate/START.md'],
    unresolved_references: [{ file: 'vendor/1_START.md', line: 4, specifier: '../gone', reason: expect.any(String) }],
  });
  expect(stderr).toMatch(/vendor\/workflow.yaml:5: .*Did you mean pin\?/);
});

test('a person gets the reason as a chain', async () => {
  const { stdout } = await new Sandbox(FILES).ray(['inspect', 'vendor']);
  expect(stdout).toMatch(/^Human input +required: vendor\/1_START.md -> gate\/START.md$/m);
});

test('a broken manifest is exit 1 with its line', async () => {
  const box = new Sandbox({ ...FILES, 'vendor/workflow.yaml': 'name: a\ndefault_budget: lots' });
  expect(await box.ray(['inspect', 'vendor', '--json'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: 'ray: vendor/workflow.yaml:2: default_budget must be a number, 0 or more.\n',
  });
});
