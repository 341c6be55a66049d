// Git outlives a ray that is killed alone, and is still at work when the run is resumed.
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { approveAndLand, git, initRepository } from '../support/repository.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectResult, isAlive, pause } from '../support/workflows.js';

/** A repository with a program that notes its process id and waits to be let go, the first time that git calls it. */
function withSlowProgram(path: string, files = {}) {
  const box = new Sandbox({ ...approveAndLand('echo two >> a.txt'), 'a.txt': 'one\n', ...files });
  initRepository(box);
  const [pid, go] = [box.path('../pid'), box.path('../go')];
  const wait = `echo $$ > ${pid}; while [ -e ${pid} ] && [ ! -e ${go} ]; do sleep 0.05; done`;
  box.write({ [path]: `#!/bin/sh\nif [ ! -e ${pid} ]; then ${wait}; fi\ncat\n` });
  chmodSync(box.path(path), 0o755);
  return box;
}

async function killInProgram(box: Sandbox, args: string[]): Promise<string> {
  const { child, exit } = box.startRay(args);
  await expect.poll(() => box.exists('../pid') && box.read('../pid')).toMatch(/\d\n/);
  child.kill('SIGKILL');
  await exit;
  return box.read('../pid').trim();
}

const approving = ({ run_id, asking }) => ['--resume', run_id, '--ask-id', asking.ask_id, '--input', 'merge'];

function expectLandedOnce(box: Sandbox): void {
  expect(git(box, ['log', '--format=%s', 'main'])).toBe('The change\nFirst');
  expect([box.read('a.txt'), git(box, ['status', '--porcelain'])]).toEqual(['one\ntwo\n', '']);
}

test('a checkout that was filling the worktree is ended before the worktree is made again', async () => {
  const box = withSlowProgram('.git/slow', { '.gitattributes': 'a.txt filter=slow\n' });
  git(box, ['config', 'filter.slow.smudge', box.path('.git/slow')]);
  const filter = await killInProgram(box, ['w', '--on-ask=pause', '--workflow-id', 'r']);
  expect((await box.ray(['--resume', 'r'])).code).toBe(2);
  expect(isAlive(filter)).toBe(false);
});

test('a commit that was in a hook is ended before the landing is repeated', async () => {
  const box = withSlowProgram('.git/hooks/pre-commit');
  const shown = await pause(box);
  const hook = await killInProgram(box, approving(shown));
  expectResult(await answer(box, shown, 'merge'), git(box, ['rev-parse', 'main']));
  expect(isAlive(hook)).toBe(false);
  expectLandedOnce(box);
});

test("an update of the user's checkout is waited for, and is the landing", async () => {
  const box = withSlowProgram('.git/slow', { '.gitattributes': 'a.txt filter=slow\n' });
  const shown = await pause(box);
  git(box, ['config', 'extensions.worktreeConfig', 'true']);
  git(box, ['config', '--worktree', 'filter.slow.smudge', box.path('.git/slow')]);
  await killInProgram(box, approving(shown));
  const resumed = answer(box, shown, 'merge');
  // The second holder of the lock on landings.
  await expect.poll(() => box.exists('.git/ray/landing/owners/2')).toBe(true);
  // Time for a ray that did not wait to run into git's lock.
  await Promise.race([resumed, new Promise((done) => setTimeout(done, 1500))]);
  box.write({ '../go': '' });
  expectResult(await resumed, git(box, ['rev-parse', 'main']));
  expectLandedOnce(box);
});
