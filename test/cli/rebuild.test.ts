import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { keepBuild } from '../../bin/kept-builds.mjs';
import { repository, Sandbox } from '../support/sandbox.js';
import { waitFor } from '../support/workflows.js';

test('a run outlives rebuilds of its checkout, and its build is removed after it', async () => {
  const box = new Sandbox({
    'w/START.sh': `touch begun\n${waitFor('go')}"$RAYMOND_BIN" emit goto END`,
    'w/END.sh': 'echo "<result>done</result>"',
    'next/cli.js': 'console.log("another build")',
  });
  for (const part of ['bin', 'dist', 'LICENSE']) {
    const filter = (path) => basename(path) !== 'cache';
    cpSync(join(repository, part), box.path(`ray/${part}`), { recursive: true, filter });
  }
  const build = (from: string) => {
    const name = keepBuild(box.path('ray'), box.path(from), ['cli.js']);
    // The builder's own mark would lapse as its process ends.
    rmSync(box.path(`ray/dist.builds/${name}/.in-use/${process.pid}`));
    return name;
  };
  const first = build('ray/dist');
  const run = box.start(process.execPath, ['ray/bin/ray.cjs', 'w']);
  await expect.poll(() => box.exists('begun')).toBe(true);
  rmSync(box.path('ray/dist'), { recursive: true });
  const [, third, fourth] = [build('next'), build('next'), build('next')];
  expect(readdirSync(box.path('ray/dist.builds'))).toEqual([first, third, fourth, 'current']);
  expect((await box.start(process.execPath, ['ray/bin/ray.cjs']).exit).stdout).toBe('another build\n');
  box.write({ go: '' });
  expect(await run.exit).toMatchObject({ code: 0, stdout: 'done\n' });
  const fifth = build('next');
  expect(readdirSync(box.path('ray/dist.builds'))).toEqual([fourth, fifth, 'current']);
});

test("this checkout's library loads from the kept copy", async () => {
  const script = `import('${repository}/dist/index.js').then(({ Ray }) => console.log(typeof Ray, Object.keys(require.cache)))`;
  const { stdout } = await new Sandbox().start(process.execPath, ['-e', script]).exit;
  expect(stdout).toMatch(/^function /);
  expect(stdout).toContain(`dist.builds/${readFileSync(join(repository, 'dist.builds/current'))}/dist/index.js`);
});
