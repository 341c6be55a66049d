import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePromptState } from '../../../src/language/states/prompt-state.js';
import { readSettings } from '../../../src/workflow/scope/settings.js';
import { SEED } from '../../support/seed.js';
import { project } from '../support.js';

const FLOW = `name: Single
states:
  START:
    model: opus
    allowed_transitions:
      - { tag: goto, target: CHECK }
      - tag: result
        payload: 1.10
    prompt: |
      First line.
      Second line.
  CHECK:
    timeout: "30"
    sh: echo unix
    bat: |
      echo windows
`;

test('its states behave as files', async () => {
  const { box, resolve } = project({ 'a/flow.yml': FLOW, 'a/order.json': '{}' });
  const { scope, state } = await resolve('a/flow.yml');
  expect(scope).toMatchObject({ kind: 'yaml', name: 'flow', base: box.path('a/flow') });
  expect(scope.states()).toEqual(['CHECK.bat', 'CHECK.sh', 'START.md']);
  expect(parsePromptState(scope.read(state))).toMatchObject({
    body: 'First line.\nSecond line.\n',
    settings: { model: 'opus', allowed: [{ target: 'CHECK' }, { payload: '1.10' }] },
    problems: [],
  });
  expect((await resolve('a/flow.yml/CHECK')).state).toBe('CHECK.sh');
  expect(readFileSync(scope.scriptFile('CHECK.sh'), 'utf8')).toBe('echo unix');
  expect(readFileSync(scope.scriptFile('CHECK.bat'), 'utf8')).toBe('echo windows\r\n');
  expect((await readSettings(scope, 'CHECK.sh', scope.read('CHECK.sh'))).settings.timeoutS).toBe(30);
  expect(scope.read('order.json')).toBe('{}');
  expect(scope.manifest()).toMatchObject({ id: 'flow', name: 'Single', warnings: [] });
});

test('each line of a state has its line in the file', async () => {
  const { scope } = await project({ 'flow.yaml': FLOW }).resolve('flow.yaml');
  const { settings, bodyLine } = parsePromptState(scope.read('START.md'));
  const lines = [undefined, ...settings.allowed.map(({ line }) => line), bodyLine + 1];
  expect(lines.map((line) => scope.position('START.md', line).line)).toEqual([3, 6, 7, 11]);
  expect([scope.position('CHECK.sh', 1).line, scope.position('CHECK.bat', 1).line]).toEqual([14, 16]);
});

test('a broken state spoils no other, and can be mended', async () => {
  const { box, resolve } = project({ 'f.yaml': 'states:\n  START: {prompt: a}\n  B: {prompt: b, sh: c}\n  C: {}\n' });
  const { scope } = await resolve('f.yaml');
  expect(scope.read('START.md')).toBe('a');
  expect(() => scope.read('B.md')).toThrow('f.yaml:3: the state B has both prompt and sh');
  expect(() => scope.read('C.md')).toThrow('f.yaml:4: the state C needs a prompt');
  box.write({ 'f.yaml': 'states:\n  B: {prompt: b}\n' });
  expect([scope.states(), scope.read('B.md')]).toEqual([['B.md'], 'b']);
});

test.each([
  ['states: [a]', 'f.yaml:1: a single-file workflow needs "states:"'],
  ['states:\n  ../a: {sh: x}', 'f.yaml:2: a state cannot be named "../a"'],
  ['states:\n  A: {sh: x}\n  A: {sh: y}', 'f.yaml:3: the YAML cannot be read: A is given twice'],
  ['- a', 'f.yaml:1: expected keys and values'],
])('%j is refused', async (text, message) => {
  await expect(project({ 'f.yaml': text }).resolve('f.yaml')).rejects.toThrow(message);
});

test('any prompt and any attribute come through as written', async () => {
  const { box, resolver } = project();
  const text = fc
    .array(fc.oneof(fc.constantFrom('---\n', '\n', '"', ': ', '\\', 'é'), fc.string()))
    .map((parts) => parts.join(''));
  const property = fc.asyncProperty(text, fc.option(text), async (prompt, input) => {
    const settings = input === null ? {} : { allowed_transitions: [{ tag: 'goto', target: 'A', input }] };
    box.write({ 'f.yaml': JSON.stringify({ states: { A: { prompt, ...settings } } }) });
    const state = parsePromptState((await resolver.open(box.path('f.yaml'))).read('A.md'));
    expect([state.body, state.settings.allowed?.[0].attributes.input ?? null]).toEqual([prompt, input]);
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});
