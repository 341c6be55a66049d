import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TEMPLATES } from '../../src/authoring/templates.js';
import { loadSkill } from '../../src/skills/format/load.js';
import { useAgentClis } from '../support/agent-clis.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { repository, Sandbox } from '../support/sandbox.js';
import { succeed } from './support.js';

const RUNS = {
  approval: {
    replies: ['A plan.', 'DONE: it'],
    asks: true,
    result: 'DONE: it',
  },
  'review-loop': {
    replies: ['Done.', { tool: 'StructuredOutput', input: { verdict: 'pass', findings: 'it' } }, 'Reviewed.'],
    result: 'PASSED: it',
  },
  'fan-out': {
    replies: ['<fork input="a">WORKER</fork><join>2_MERGE</join>', 'A', 'all'],
    result: 'all',
  },
  scripts: { replies: [], asks: true, result: 'ADDED' },
};

test.each(Object.keys(TEMPLATES))('%s: new, lint, test, pack, and the zip runs', async (template) => {
  const { replies, asks, result } = RUNS[template];
  const box = new Sandbox();
  useAgentClis(box, await startModelServer(inOrder(...replies)));
  await succeed(box.ray(['new', 'flat', '--template', template]));
  expect((await box.ray(['lint', 'flat', '--json'])).json).toEqual([]);
  expect((await box.ray(['test', 'flat', '--json'])).json).toMatchObject({ failed: 0, transitions: { untaken: [] } });
  await succeed(box.ray(['new', 'nested', '--template', template, '--states']));
  expect([box.exists('flat/states'), box.exists('nested/states')]).toEqual([false, true]);
  const zip = await succeed(box.ray(['pack', 'nested']));
  let run = box.ray([zip, '--on-ask=pause', '--input', 'something']);
  if (asks) {
    const { code, json } = await run;
    expect({ code, ...json }).toMatchObject({
      code: 2,
      workflow: 'nested',
      asking: { options: ['approve', 'reject'] },
    });
    run = box.ray(['--resume', json.run_id, '--ask-id', json.asking.ask_id, '--input', 'approve']);
  }
  expect(await succeed(run)).toBe(result);
});

test.each([
  ['deep/Café $& Review', 'cafe-review'],
  ['2024', 'workflow-2024'],
  ['審査', 'workflow'],
])('the folder %s gives the skill %s', async (folder, name) => {
  const box = new Sandbox();
  await succeed(box.ray(['new', folder]));
  expect(loadSkill(box.path(folder))).toMatchObject({ name, kind: 'workflow', broken: undefined });
});

test('it overwrites only with --force, and writes nothing when it cannot write all', async () => {
  const box = new Sandbox({ 'w/SKILL.md': 'mine', 'w/notes.txt': 'kept', 'x/tests': 'a file', 'repo/.git/HEAD': '' });
  expect(await box.ray(['new', 'w'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(box.read('w/SKILL.md')).toBe('mine');
  await succeed(box.ray(['new', 'w', '--force']));
  expect([box.read('w/SKILL.md'), box.read('w/notes.txt')]).toEqual([expect.stringContaining('Exit Codes'), 'kept']);
  for (const args of [['x', '--force'], ['x/tests'], ['x/tests/y'], ['x/z', '--template', 'none'], ['']])
    expect((await box.ray(['new', ...args])).code).toBe(1);
  expect(readdirSync(box.path('x'))).toEqual(['tests']);
  await succeed(box.ray(['new', '.'], { cwd: 'repo' }));
  expect(box.read('repo/SKILL.md')).toContain('name: repo');
});

test.each([
  ['run.sh', /# Inside a checkout.*?\nfi\n/gs],
  ['run.bat', /rem Inside a checkout.*?goto checkout\r\n|:checkout\r\n.*?\r\n\r\n/gs],
])("%s is the examples', without their use of the checkout", (script, checkout) => {
  const read = (folder: string) => readFileSync(join(repository, folder, script), 'utf8');
  expect(read('src/authoring/assets/templates/shared')).toBe(read('examples/vendor-approval').replace(checkout, ''));
});

test('lint and diagram work inside a package with no argument, as test and pack do', async () => {
  const box = new Sandbox({ 'w/1_A.sh': 'echo "<goto>GONE</goto>"' });
  expect((await box.ray(['lint'], { cwd: 'w' })).stdout).toContain('[missing-target]');
  expect((await box.ray(['diagram'], { cwd: 'w' })).stdout).toContain('1_A.sh');
});
