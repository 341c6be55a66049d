import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { approveAndLand, commitAll, git, initRepository } from '../support/repository.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, pause } from '../support/workflows.js';

function cloneOf(origin: Sandbox): Sandbox {
  const box = new Sandbox();
  git(box, [
    'clone',
    '--quiet',
    '--no-local',
    '-c',
    'user.name=B',
    '-c',
    'user.email=b@example.com',
    origin.project,
    '.',
  ]);
  return box;
}

function repository(): Sandbox {
  const box = new Sandbox({ ...approveAndLand('echo two >> a.txt'), 'a.txt': 'one\n' });
  initRepository(box);
  return box;
}

test('a run exported at its diff ask is approved in another clone, and lands there', async () => {
  const origin = repository();
  const [here, there] = [cloneOf(origin), cloneOf(origin)];
  here.write({ 'unpushed.txt': 'x' });
  commitAll(here, 'Not pushed');
  const { run_id, asking } = await pause(here);
  const zip = here.path('../run.zip');
  expect((await here.ray(['export', run_id, '-o', zip])).code).toBe(0);
  expect((await there.ray(['import', zip])).code).toBe(0);

  const shown = (await there.ray(['--resume', run_id])).json;
  expect(shown.asking.diff.tree).toBe(asking.diff.tree);
  expect(readFileSync(shown.asking.diff.path, 'utf8')).toContain('+two');
  const landed = await answer(there, shown, 'merge');
  expect(landed.stdout.trim(), landed.stderr).toBe(git(there, ['rev-parse', 'main']));
  // Only the approved change lands, and not the commit that it was made on.
  expect(git(there, ['diff', '--name-only', 'origin/main', 'main'])).toBe('a.txt');
  expect([there.read('a.txt'), here.read('a.txt')]).toEqual(['one\ntwo\n', 'one\n']);
});

test('an import into a repository without the base commit is refused, and leaves no run', async () => {
  const here = repository();
  const { run_id } = await pause(here);
  const zip = here.path('../run.zip');
  await here.ray(['export', run_id, '-o', zip]);
  const there = new Sandbox({ 'other.txt': 'x' });
  expectError(await there.ray(['import', zip]), /has a workspace, but git cannot use/);
  initRepository(there);
  expectError(await there.ray(['import', zip]), /lacks the run's commit[\s\S]*Fetch/);
  expectError(await there.ray(['--status', run_id]), /no run/);
});
