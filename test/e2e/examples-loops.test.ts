import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { program } from '../support/programs.js';
import { repository, Sandbox } from '../support/sandbox.js';

/** A package that logs what it is called with. */
const PACKAGE = {
  'my package/run.sh': `echo "$1 \${ASK_ID-none} \${INPUT-unset}" >> calls
WORKFLOW=$(dirname "$0") exec bash "${repository}/run.sh" "$@"`,
  'my package/1_ASK.sh': `echo '<ask options="yes,no">First?</ask>'`,
  'my package/2_ASK.sh': 'echo "<ask>Second?</ask>"',
  'my package/3_END.sh': '[ "$RAYMOND_INPUT" != fail ] && echo "[$RAYMOND_INPUT]"',
};

describe.skipIf(!program('jq')).each([
  ['bash', 'orchestrate.sh'],
  [process.execPath, 'orchestrate.mjs'],
])('%s %s', (interpreter, script) => {
  const drive = (box: Sandbox, args: string[], stdin: string) =>
    box.start(interpreter, [join(repository, 'examples', script), ...args], { stdin, env: { INPUT: 'stale' } }).exit;

  test('answers each ask by its id, and asks again after a refusal', async () => {
    const box = new Sandbox(PACKAGE);
    const done = await drive(box, ['my package'], 'maybe\nyes\r\n a\\b "$c"');
    expect(done).toMatchObject({ code: 0, stdout: '[ a\\b "$c"]\n' });
    expect(done.stderr).toContain('First?\nOptions: yes, no\n');
    expect(box.read('calls')).toMatch(/^run none unset\nresume (ask_\w+) maybe\nresume \1 yes\nresume (?!\1)ask_/);
  });

  test('hands on the question when the answers run out, and a failure as exit 1', async () => {
    const box = new Sandbox(PACKAGE);
    const open = await drive(box, ['my package', 'two words'], '');
    expect([open.code, open.json.asking.prompt, box.read('calls')]).toEqual([2, 'First?', 'run none two words\n']);
    expect(await drive(box, ['my package'], 'yes\nfail\n')).toMatchObject({ code: 1, stdout: '' });
    expect(await drive(box, ['nowhere'], '')).toMatchObject({ code: 1, stderr: expect.stringContaining('nowhere') });
  });
});

test('npm start shows both exit codes and the JSON, says what it answers, and leaves the checkout clean', async () => {
  const status = () => execFileSync('git', ['status', '--porcelain'], { cwd: repository, encoding: 'utf8' });
  const before = status();
  const env = { npm_config_update_notifier: 'false' };
  const { code, stdout } = await new Sandbox().start('npm', ['start'], { cwd: repository, env }).exit;
  const notes = /The notes are in (.*)/.exec(stdout)?.[1];
  if (notes) onTestFinished(() => rmSync(dirname(dirname(notes)), { recursive: true }));
  expect(stdout).toMatch(/"status": ?"asking".*exit code 2.*the answer is "approve".*Approved\..*exit code 0/s);
  expect([code, status()]).toEqual([0, before]);
});
