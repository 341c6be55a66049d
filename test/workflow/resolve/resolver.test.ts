import { readFileSync, rmSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findNextNumbered, findState } from '../../../src/workflow/scope/targets.js';
import { DONE, project, sha256 } from '../support.js';

describe('a directory', () => {
  const files = { 'flow/START.md': 'a', 'flow/FIX.sh': 'b', 'flow/sub/START.md': 'c', 'flow/sub.md': 'd' };

  test.each([
    ['flow', 'flow', 'START.md'],
    ['flow/', 'flow', 'START.md'],
    ['./flow/FIX.sh', 'flow', 'FIX.sh'],
    ['flow/FIX', 'flow', 'FIX.sh'],
    ['flow\\FIX', 'flow', 'FIX.sh'],
    ['flow/sub', 'flow/sub', 'START.md'],
    ['flow/sub.md', 'flow', 'sub.md'],
  ])('%s is %s at %s', async (specifier, location, state) => {
    const { box, resolve } = project(files);
    expect(await resolve(specifier)).toMatchObject({
      state,
      scope: { kind: 'directory', location: box.path(location) },
    });
  });

  test('holds neither its subdirectories nor the files of its package', async () => {
    const others = ['SKILL.md', 'README.md', 'AGENT.md', 'AGENTS.md', 'run.sh', 'run.bat', 'workflow.yaml', 'x.md/y'];
    const { resolve } = project({ ...files, ...Object.fromEntries(others.map((name) => [`flow/${name}`, ''])) });
    const { scope } = await resolve('flow');
    expect(scope.states()).toEqual(['FIX.sh', 'START.md', 'sub.md']);
    expect([...others, 'x.md', 'sub/START.md'].filter((name) => scope.has(name))).toEqual([]);
    await expect(resolve('flow/README.md')).rejects.toThrow('no state named README.md');
  });

  test('begins at the lowest number when it has no START', async () => {
    const { resolve } = project({ 'flow/10_B.md': '', 'flow/2_A.md': '' });
    expect((await resolve('flow')).state).toBe('2_A.md');
  });

  test.each([
    [{ 'flow/START.md': '', 'flow/1_START.md': '' }, 'flow', 'could each be the entry state'],
    [{ 'flow/A.md': '' }, 'flow', 'no entry state'],
    [{ 'flow/START.bat': '' }, 'flow', 'START.bat does not run on this platform'],
    [{ 'vendor/START.md': '' }, 'vendro', 'Did you mean vendor?'],
    [{ 'flow/REPORT.md': '' }, 'flow/REPROT', 'no state named REPROT in flow. Did you mean REPORT.md?'],
    [{ 'notes.txt': '' }, 'notes.txt', 'is not a workflow or a state'],
    [{ 'flow/workflow.yaml': 'name: x' }, 'flow/workflow.yaml', 'give the folder'],
    [{}, 'gone/away.zip/START', 'no workflow at'],
    [{}, 'a\0b', 'no workflow at'],
    [{}, '', 'no workflow was named'],
    [{}, 'skill:x', 'no skill library'],
  ])('%j refuses "%s"', async (content, specifier, message) => {
    await expect(project(content).resolve(specifier)).rejects.toThrow(message);
  });

  test('is seen as it is now', async () => {
    const { box, resolve, resolver } = project({ 'flow/1_A.md': 'old' });
    const { scope } = await resolve('flow');
    await expect.poll(() => new Set([scope.states(), scope.states()]).size).toBe(1);
    expect(findNextNumbered(scope, '1_A.md', false)).toBeUndefined();
    expect(await resolver.open(scope.location)).toBe(scope);
    box.write({ 'flow/1_A.md': 'new', 'flow/2_B.md': '', 'flow/workflow.yaml': 'name: Fresh' });
    expect(scope.read('1_A.md')).toBe('new');
    expect(findNextNumbered(scope, '1_A.md', false)).toBe('2_B.md');
    expect((await resolver.open(scope.location)).manifest().name).toBe('Fresh');
    rmSync(box.path('flow'), { recursive: true });
    await expect(resolver.open(scope.location)).rejects.toThrow('is gone');
  });

  test('reads only its own files, up to the limit', async () => {
    const { resolve } = project({ 'flow/START.md': 'x'.repeat(1024 * 1024 + 1), 'flow/s/a.json': '1', 'b.json': '2' });
    const { scope } = await resolve('flow');
    expect(scope.read('s/a.json')).toBe('1');
    expect(() => scope.read('../b.json')).toThrow('outside flow');
    expect(() => scope.read('START.md')).toThrow('limit of 1 MiB');
  });
});

describe('a package with states/', () => {
  const files = { 'pkg/workflow.yaml': 'name: Mine', 'pkg/states/START.md': '', 'pkg/states/B.md': '' };

  test.each(['pkg', 'pkg/states', 'pkg/states/', 'pkg/B', 'pkg/states/B.md'])(
    'is one scope as %s',
    async (specifier) => {
      const { box, resolve } = project(files);
      const { scope } = await resolve(specifier);
      expect(scope).toMatchObject({ name: 'pkg', location: box.path('pkg'), base: box.path('pkg/states') });
      expect(scope.directory()).toBe(box.path('pkg/states'));
      expect(scope.manifest()).toMatchObject({ id: 'pkg', name: 'Mine' });
    },
  );

  test('is none if it has an entry of its own', async () => {
    const { resolve } = project({ ...files, 'pkg/START.md': '' });
    expect((await resolve('pkg')).scope.states()).toEqual(['START.md']);
    expect((await resolve('pkg/states')).scope.name).toBe('states');
  });
});

describe('a zip', () => {
  test.each(['', 'top/', 'top/states/'])('has its states under "%s"', async (folder) => {
    const { box, resolve, zip } = project();
    await zip('x.zip', { [`${folder}START.md`]: DONE, [`${folder}B.md`]: 'b' });
    const { scope, state } = await resolve('x.zip');
    expect([scope.kind, scope.name, scope.location, scope.read(state)]).toEqual(['zip', 'x', box.path('x.zip'), DONE]);
    expect((await resolve('x.zip/B')).state).toBe('B.md');
  });

  test.each(['', 'states/'])('with states in "%s" reaches its siblings', async (folder) => {
    const { box, resolve, zip } = project({ 'y.yaml': 'states: {START: {prompt: hi}}' });
    await zip('x.zip', { [`${folder}START.md`]: '', 'SKILL.md': '' });
    await zip('other.zip', { 'START.md': '' });
    const { base } = (await resolve('x.zip')).scope;
    expect((await resolve('../other.zip', base)).scope.location).toBe(box.path('other.zip'));
    expect((await resolve('../y.yaml/START', base)).scope.kind).toBe('yaml');
  });

  test('reaches the workflows packed inside it, which can be reopened', async () => {
    const { resolve, resolver, zip } = project({ 'x/a/START.md': 'unpacked beside it' });
    await zip('x.zip', { 'START.md': '', 'a/START.md': 'a', 'b/states/START.md': 'b' });
    const a = await resolve('a', (await resolve('x.zip')).scope.base);
    const b = await resolve('../b', a.scope.base);
    expect([a.scope.read('START.md'), b.scope.name]).toEqual(['a', 'b']);
    expect((await resolver.open(b.scope.location)).read('START.md')).toBe('b');
  });

  test('is unpacked once, and again when it or the cache changes', async () => {
    const { box, cacheDir, resolver, zip } = project();
    const open = () => resolver.open(box.path('x.zip'));
    await zip('x.zip', { 'START.md': 'one' });
    const [first] = await Promise.all([open(), open(), open()]);
    const { ino } = statSync(first.directory());
    expect(statSync((await open()).directory()).ino).toBe(ino);
    await zip('x.zip', { 'START.md': 'two' });
    expect((await open()).read('START.md')).toBe('two');
    rmSync(cacheDir, { recursive: true });
    expect((await open()).read('START.md')).toBe('two');
  });

  test('is checked against a hash in its name', async () => {
    const { box, resolve, zip } = project();
    const bytes = await zip('x.zip', { 'START.md': '' });
    const [right, wrong] = [`flow-${sha256(bytes).toUpperCase()}.zip`, `flow-${sha256('')}.zip`];
    box.write({ [right]: bytes, [wrong]: bytes });
    expect((await resolve(right)).scope.name).toBe('flow');
    await expect(resolve(wrong)).rejects.toThrow('not the one in its name');
  });
});

test('a skill is resolved and reopened by the hook', async () => {
  const entry = await project({ 'flow/START.md': '' }).resolve('flow');
  const { resolve, resolver } = project({}, { skills: { resolve: async (name) => ({ ...entry, state: name }) } });
  expect((await resolve('skill:a')).state).toBe('skill:a');
  expect(await resolver.open('skill:a')).toBe(entry.scope);
});

describe('a target', () => {
  const names = [
    '1_A.md',
    '2_B.md',
    '2_C.sh',
    '3_REPORT.md',
    'X.md',
    'X.sh',
    'S.sh',
    'S.ps1',
    'S.bat',
    'S.mjs',
    'W.bat',
  ];
  const open = async () =>
    (await project(Object.fromEntries(names.map((name) => [`v/${name}`, '']))).resolve('v')).scope;

  test('means the script of the platform', async () => {
    const scope = await open();
    expect([findState(scope, 'S', false), findState(scope, 'S', true)]).toEqual(['S.sh', 'S.ps1']);
  });

  test.each([
    ['3_REPROT.md', 'no state named 3_REPROT.md in v. Did you mean 3_REPORT.md?'],
    ['X', 'could mean X.md or X.sh'],
    ['W', 'W.bat does not run outside Windows'],
    ['../v/X.md', 'bare file name'],
  ])('%s is refused', async (target, message) => {
    const scope = await open();
    expect(() => findState(scope, target, false)).toThrow(message);
  });

  test('by number must be the only one on its platform', async () => {
    const scope = await open();
    expect(() => findNextNumbered(scope, '1_A.md', false)).toThrow('2_B.md and 2_C.sh');
    expect(findNextNumbered(scope, '1_A.md', true)).toBe('2_B.md');
    expect(findNextNumbered(scope, '2_C.sh', false)).toBe('3_REPORT.md');
    expect(findNextNumbered(scope, 'X.md', false)).toBeUndefined();
  });
});

describe('a script file', () => {
  const utf16 = Buffer.from('\ufeffa\r\n', 'utf16le');

  test.each([
    ['A.sh', '\ufeffa\n', 'a\n'],
    ['A.sh', 'a\r\nb\r\n', 'a\nb\n'],
    ['A.sh', utf16, 'a\n'],
    ['A.bat', 'a\nb\n', 'a\r\nb\r\n'],
    ['A.mjs', utf16, 'a\n'],
  ])('%s holding %j is cleaned', async (name, content, clean) => {
    const { resolve } = project({ 'f/START.md': '', [`f/${name}`]: content });
    expect(readFileSync((await resolve('f')).scope.scriptFile(name), 'utf8')).toBe(clean);
  });

  test.skipIf(process.platform !== 'linux')('saved with CRLF still finds the files beside it', async () => {
    const script = '#!/bin/bash\r\ncat "$(dirname "$0")/note"\r\necho $LINENO\r\n';
    const { box, resolve } = project({ "it's/START.sh": script, "it's/note": 'line ' });
    const file = (await resolve("it's")).scope.scriptFile('START.sh');
    expect((await box.start('bash', ['--norc', file]).exit).stdout).toBe('line 3\n');
  });

  test.each([
    ['A.sh', 'a\n'],
    ['A.bat', 'a\r\n'],
    ['A.mjs', '\ufeffa\r\n'],
    ['A.ps1', utf16],
  ])('%s holding %j runs in place', async (name, content) => {
    const { box, resolve } = project({ 'f/START.md': '', [`f/${name}`]: content });
    expect((await resolve('f')).scope.scriptFile(name)).toBe(box.path(`f/${name}`));
  });
});
