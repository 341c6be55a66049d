import { chmodSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scanForAsks } from '../../../src/workflow/analysis/scan.js';
import { bundleWorkflow, copyBundle } from '../../../src/workflow/archive/bundle.js';
import { DONE, project, sha256 } from '../support.js';

const enter = (...specifiers: string[]) =>
  specifiers.map((each) => `<reset-workflow>${each}</reset-workflow>\n`).join('');

test('a package keeps its name, run bits and linked files, and loses its secrets', async () => {
  const secrets = ['.env', 'lib/.env.local', '.git/HEAD', '.raymond/tasks/x'].map((name) => [`pkg/${name}`, 'x']);
  const { box, resolve, resolver } = project({
    'pkg/states/START.md': DONE,
    'pkg/run.sh': '',
    'shared.md': '',
    ...Object.fromEntries(secrets),
  });
  chmodSync(box.path('pkg/run.sh'), 0o755);
  for (const [target, name] of [
    ['../shared.md', 'linked.md'],
    ['.', 'loop'],
    ['gone', 'dangling'],
    ['.env', 'settings'],
  ]) {
    symlinkSync(target, box.path(`pkg/${name}`));
  }
  const bundle = await bundleWorkflow(await resolve('pkg'), resolver);
  expect(bundle).toMatchObject({ root: box.project, location: 'pkg', unresolved: [] });
  expect(bundle.files.map(({ name }) => name)).toEqual(['pkg/linked.md', 'pkg/run.sh', 'pkg/states/START.md']);
  expect(copyBundle(bundle, box.path('copy'))).toBe(box.path('copy/pkg'));
  expect(statSync(box.path('copy/pkg/run.sh')).mode & 0o100).toBe(0o100);
});

test('a copy reaches every child with the originals gone', async () => {
  const { box, resolve, resolver, zip } = project({
    'src/flows/a/START.md': enter('../b.zip', '../../../src/flows/d'),
    'src/flows/a/W.bat': enter('../windows'),
    'src/flows/windows/START.md': DONE,
    'src/flows/d/START.md': enter('../a'),
    'src/flows/unused/START.md': DONE,
    'src/lib/c.yaml': "states:\n  START: {prompt: \"<ask next='START' schema='order.json'>?</ask>\"}",
    'src/lib/order.json': '{}',
  });
  await zip('src/flows/b.zip', { 'START.md': enter('inner', '../../lib/c.yaml'), 'inner/START.md': DONE });
  const bundle = await bundleWorkflow(await resolve('src/flows/a'), resolver);
  expect(bundle.files.map(({ name }) => name)).toEqual(
    [
      'flows/a/START.md',
      'flows/a/W.bat',
      'flows/b.zip',
      'flows/d/START.md',
      'flows/windows/START.md',
      'lib/c.yaml',
      'lib/order.json',
    ].map((name) => `src/${name}`),
  );
  const copy = copyBundle(bundle, box.path('deep/copy'));
  rmSync(box.path('src'), { recursive: true });
  expect(await scanForAsks(await resolve(copy), resolver)).toMatchObject({ requiresHumanInput: true, unresolved: [] });
});

test('what stays outside is listed', async () => {
  const { box, resolve, resolver } = project({ 'b/START.md': DONE });
  const outside = ['../gone', '{{input}}', 'skill:x', box.path('b')];
  box.write({ 'a/START.md': enter(...outside, `http://127.0.0.1:1/x-${sha256('')}.zip`) });
  const { files, unresolved } = await bundleWorkflow(await resolve('a'), resolver);
  expect([files.length, unresolved.map(({ specifier }) => specifier)]).toEqual([1, outside]);
});

test('too much is refused, and a failed copy leaves nothing', async () => {
  const { box, resolve, resolver } = project({ 'a/START.md': DONE, 'a/data': '' });
  const bundle = await bundleWorkflow(await resolve('a'), resolver);
  truncateSync(box.path('a/data'), 101 * 1024 * 1024);
  await expect(bundleWorkflow(await resolve('a'), resolver)).rejects.toThrow('a passes the limit of 100 MiB');
  rmSync(box.path('a/data'));
  expect(() => copyBundle(bundle, box.path('copy'))).toThrow('cannot be copied');
  expect(readdirSync(box.project)).toEqual(['a']);
});
