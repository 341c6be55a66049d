import { expect, test } from 'vitest';
import { runInjected } from '../support/injected.js';
import { Sandbox } from '../support/sandbox.js';

/** Renames `a` to `to` on `platform`, where the first `failures` tries meet `code`. */
async function rename(platform: string, code: string, failures: number, to = 'b') {
  const box = new Sandbox({ a: 'text', 'folder/x': '' });
  const inject = `Object.defineProperty(process, 'platform', { value: '${platform}' });
    const fs = require('node:fs'), real = fs.renameSync; let tries = 0;
    Atomics.wait = () => {};
    fs.renameSync = (...args) => { if (++tries <= ${failures}) throw Object.assign(new Error(), { code: '${code}' }); real(...args); };`;
  const use = `let error; try { subject.renameWithRetry('a', '${to}'); } catch ({ code }) { error = code; }
    return { tries, error };`;
  return { ...(await runInjected(box, 'src/base/rename.ts', inject, use)), moved: box.exists('b') };
}

test.each(['EPERM', 'EBUSY', 'EACCES'])('on Windows a rename that meets %s is tried again', async (code) => {
  expect(await rename('win32', code, 2)).toEqual({ tries: 3, moved: true });
});

test('a lasting fault, another fault and a folder in the way are reported', async () => {
  expect(await rename('win32', 'EPERM', 99)).toEqual({ tries: 9, error: 'EPERM', moved: false });
  expect(await rename('win32', 'ENOENT', 1)).toEqual({ tries: 1, error: 'ENOENT', moved: false });
  expect(await rename('win32', 'EPERM', 1, 'folder')).toEqual({ tries: 1, error: 'EPERM', moved: false });
  expect(await rename('linux', 'EPERM', 1)).toEqual({ tries: 1, error: 'EPERM', moved: false });
});
