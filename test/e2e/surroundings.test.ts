import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runFolder } from '../support/files.js';
import { rayBin, Sandbox } from '../support/sandbox.js';
import { expectError, expectResult } from '../support/workflows.js';

/** Root may write anywhere, unless it gives up that right. */
const UNPRIVILEGED =
  process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'] : ['env'];

test('a read-only project names the task folder and the way out, and the run can be resumed', async () => {
  const box = new Sandbox({ 'w/1_A.sh': 'echo done' });
  chmodSync(box.project, 0o555);
  const [command, ...args] = [...UNPRIVILEGED, process.execPath, rayBin, 'w', '--workflow-id', 'r'];
  const exit = await box.start(command, args).exit;
  chmodSync(box.project, 0o755);
  expectError(exit, /cannot make the task folder .*: permission denied. Make that place writable/);
  expect(exit.stderr).not.toContain('EACCES');
  expectResult(await box.ray(['--resume', 'r']), 'done');
});

test('a run whose journal is gone says so, and gc removes it by name', async () => {
  const box = new Sandbox({ 'w/1_A.sh': 'echo done' });
  await box.ray(['w', '--workflow-id', 'r']);
  rmSync(join(runFolder(box, 'r'), 'journal.jsonl'));
  expectError(await box.ray(['--resume', 'r']), /journal.jsonl is missing.*ray gc r/);
  const exit = await box.ray(['gc', 'r']);
  expect([exit.code, exit.stderr.includes('ENOENT'), box.exists(runFolder(box, 'r'))]).toEqual([0, false, false]);
});

test('the transcript of a flood on stderr keeps its start and its end', async () => {
  const box = new Sandbox({ 'w/1_A.sh': '{ echo START; head -c 30000000 /dev/zero | tr "\\0" x; echo END; } >&2' });
  await box.ray(['w', '--workflow-id', 'r']);
  const transcript = readFileSync(join(runFolder(box, 'r'), 'transcripts/1.log'), 'utf8');
  expect(transcript.length).toBeLessThan(10 * 2 ** 20);
  expect(transcript.replace(/x+/g, 'x')).toMatch(/^START\nx\n\[\d+ characters are left out here\]\nxEND\n$/);
});
