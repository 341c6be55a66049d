import { readdirSync, readFileSync, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ZipFile } from 'yazl';
import { RayError } from '../../../src/base/error.js';
import { unpackZip, writeZip } from '../../../src/workflow/archive/zip.js';
import { findState } from '../../../src/workflow/scope/targets.js';
import { Sandbox } from '../../support/sandbox.js';
import { SEED } from '../../support/seed.js';
import { DONE, project } from '../support.js';

const INDEX_ENTRY = Buffer.from('PK\x01\x02');

/** A zip as other tools make it. A name that ends in `/` is a folder. */
function foreignZip(members: [name: string, content?: string, mode?: number][], compress = true) {
  const zip = new ZipFile();
  for (const [name, content = '', mode = 0o100644] of members) {
    if (name.endsWith('/')) zip.addEmptyDirectory(name);
    else zip.addBuffer(Buffer.from(content), name, { mode, compress });
  }
  zip.end();
  return buffer(zip.outputStream);
}

async function replacing(zip: Promise<Buffer>, from: string, to: string) {
  return Buffer.from((await zip).toString('latin1').replaceAll(from, to), 'latin1');
}

async function claimingSize(size: number) {
  const bytes = await foreignZip([['a', 'x'.repeat(5000)]]);
  bytes.writeUInt32LE(size, bytes.indexOf(INDEX_ENTRY) + 24);
  return bytes;
}

test("a zip from a Mac's Finder is a workflow", async () => {
  const bytes = await foreignZip([
    ['flow/Pru\u0308fung.md'],
    ['flow/'],
    ['flow/START.sh', DONE],
    ['flow/.DS_Store'],
    ['.DS_Store'],
    ['._flow'],
    ['__MACOSX/flow/._START.sh'],
  ]);
  // Finder does not flag its names as UTF-8.
  bytes.writeUInt16LE(0, bytes.indexOf(INDEX_ENTRY) + 8);
  const { scope, state } = await project({ 'flow.zip': bytes }).resolve('flow.zip');
  expect(readdirSync(scope.directory()).sort()).toEqual(['Pru\u0308fung.md', 'START.sh']);
  expect(scope.has(findState(scope, 'Pr\u00fcfung', false))).toBe(true);
  expect(readFileSync(scope.scriptFile(state), 'utf8')).toBe(DONE);
});

test.each(['._flow', 'Thumbs.db', 'desktop.ini'])('beside %s, the top folder may be named or not', async (clutter) => {
  const { resolve } = project({
    'a.zip': await foreignZip([[clutter], ['flow/START.sh', DONE], ['flow/END.sh', DONE]]),
    'b.zip': await foreignZip([[`flow/${clutter}`], ['flow/states/START.sh', DONE]]),
  });
  for (const path of ['a.zip', 'a.zip/flow', 'b.zip']) expect((await resolve(path)).state).toBe('START.sh');
  for (const path of ['a.zip/END', 'a.zip/flow/END']) expect((await resolve(path)).state).toBe('END.sh');
});

test('a zip from Windows may give the true name of a file in an extra field', async () => {
  const [shown, name] = [Buffer.from('flow\\_.md'), Buffer.from('flow\\\u0416.md')];
  const field = Buffer.concat([Buffer.from([0x75, 0x70, name.length + 5, 0, 1, 0, 0, 0, 0]), name]);
  field.writeUInt32LE(crc32(shown), 5);
  // The name and the field take the place of a longer name.
  const bytes = await foreignZip([['x'.repeat(shown.length + field.length)]]);
  const entry = bytes.indexOf(INDEX_ENTRY);
  bytes.writeUInt16LE(shown.length, entry + 28);
  bytes.writeUInt16LE(bytes.readUInt16LE(entry + 30) + field.length, entry + 30);
  Buffer.concat([shown, field]).copy(bytes, entry + 46);
  const box = new Sandbox({ 'a.zip': bytes });
  await unpackZip(box.path('a.zip'), box.path('out'));
  expect(readdirSync(box.path('out'))).toEqual(['\u0416.md']);
});

test.each([
  ['climbs out', () => replacing(foreignZip([['ok'], ['XX/a']]), 'XX/a', '../a'), 'invalid relative path'],
  ['climbs out by backslash', () => replacing(foreignZip([['XX/a']]), 'XX/a', '..\\a'), 'invalid relative path'],
  ['has an absolute path', () => replacing(foreignZip([['XXXXa']]), 'XXXXa', '/XXXa'), 'absolute path'],
  ['has a link', () => foreignZip([['a', 'b', 0o120777]]), 'a is a link'],
  ['has a name twice', () => foreignZip([['a'], ['./a']]), 'holds a twice'],
  ['has a file as a folder', () => foreignZip([['b'], ['a'], ['a/b']]), 'the same name'],
  ['understates a size', () => claimingSize(10), 'too many bytes'],
  ['overstates a size', () => claimingSize(6000), 'not enough bytes'],
  ['is too large', () => claimingSize(2 ** 31), 'limit of 1 MiB'],
  ['has too many entries', () => foreignZip([['a'], ['b'], ['c'], ['d']]), 'limit of 3'],
  ['has a changed byte', () => replacing(foreignZip([['a', 'approve']], false), 'approve', 'apprave'), 'checksum'],
  ['is no zip', async () => Buffer.from('<html>'), 'not a usable zip'],
])('a zip that %s leaves nothing', async (_, make, message) => {
  const box = new Sandbox({ 'x.zip': await make() });
  const unpacking = unpackZip(box.path('x.zip'), box.path('out'), { maxBytes: 1024 * 1024, maxEntries: 3 });
  await expect(unpacking).rejects.toThrow(message);
  expect(readdirSync(box.project)).toEqual(['x.zip']);
});

test('a damaged zip gives its files or a clear error', async () => {
  const bytes = await foreignZip([
    ['a', 'one '.repeat(50)],
    ['b', 'two'],
  ]);
  const box = new Sandbox();
  let count = 0;
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
    const out = `out${count++}`;
    box.write({ 'x.zip': Uint8Array.from(bytes).with(at, value) });
    const error = await unpackZip(box.path('x.zip'), box.path(out)).catch((caught) => caught);
    expect(error === undefined ? box.exists(out) : error instanceof RayError && !box.exists(out)).toBe(true);
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});

test('what is there is never replaced', async () => {
  const box = new Sandbox({ 'x.zip': await foreignZip([['a', 'new']]), 'out/a': 'old' });
  await expect(unpackZip(box.path('x.zip'), box.path('out'))).rejects.toThrow('already exists');
  expect(box.read('out/a')).toBe('old');
});

test('a written zip is the same in any order and time zone, and keeps run bits', async () => {
  const box = new Sandbox({ source: 'echo' });
  const files = [
    { name: 'run.sh', path: box.path('source'), executable: true },
    { name: 'a/é.md', content: 'é' },
  ];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TZ', 'Pacific/Kiritimati');
  await writeZip(files, box.path('1.zip'));
  vi.stubEnv('TZ', 'America/Los_Angeles');
  await writeZip(files.toReversed(), box.path('2.zip'));
  expect(readFileSync(box.path('1.zip'))).toEqual(readFileSync(box.path('2.zip')));
  await unpackZip(box.path('1.zip'), box.path('out'));
  expect(
    ['run.sh', 'a/é.md'].map((name) => [box.read(`out/${name}`), statSync(box.path(`out/${name}`)).mode & 0o100]),
  ).toEqual([
    ['echo', 0o100],
    ['é', 0],
  ]);
});

test('a zip that cannot be finished leaves the old one', async () => {
  const box = new Sandbox({ 'x.zip': 'old' });
  await expect(writeZip([{ name: 'a', path: box.path('gone') }], box.path('x.zip'))).rejects.toThrow(
    'cannot be written',
  );
  expect([readdirSync(box.project), box.read('x.zip')]).toEqual([['x.zip'], 'old']);
});
