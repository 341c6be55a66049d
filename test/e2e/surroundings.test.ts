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

test('a parent and the workflow that it calls each join their own workers', async () => {
  const worker = 'echo "<result>$name</result>"';
  const box = new Sandbox({
    'w/START.sh': `echo '<fork name="a">W</fork><fork name="b">W</fork><goto>CALL</goto>'`,
    'w/CALL.sh': `echo '<call-workflow return="JOIN">child</call-workflow>'`,
    'w/JOIN.sh': 'echo "$RAYMOND_INPUT" > child; echo "<join>END</join>"',
    'w/END.sh': '"$RAYMOND_BIN" emit result "$RAYMOND_INPUT"',
    'w/W.sh': worker,
    'w/child/START.sh': `echo '<fork name="c">W</fork><join>END</join>'`,
    'w/child/END.sh': '"$RAYMOND_BIN" emit result "$RAYMOND_INPUT"',
    'w/child/W.sh': worker,
  });
  const results = (text) => JSON.parse(text).map(({ result }) => result);
  expect(results((await box.ray(['w'])).stdout)).toEqual(['a', 'b']);
  expect(results(box.read('child'))).toEqual(['c']);
});
