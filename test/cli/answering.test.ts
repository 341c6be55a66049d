import { expect, test } from 'vitest';
import { rayBin, Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, oneAsk, pause } from '../support/workflows.js';

const WINDOWS_1252 = Buffer.from('café', 'latin1');

test('an answer that is not UTF-8 is refused, and the ask stays open for the same text in UTF-16', async () => {
  const utf16 = Buffer.from('\ufeffcafé \ufffd', 'utf16le');
  const box = new Sandbox({ ...oneAsk(), 'old.txt': WINDOWS_1252, 'new.txt': utf16 });
  const resume = ['--resume', (await pause(box)).run_id, '--input-file'];
  expectError(await box.ray([...resume, 'old.txt']), /old\.txt is not valid UTF-8.*Nothing was changed.*Save/);
  expectError(await box.ray([...resume, '-'], { stdin: utf16.subarray(0, -1) }), 'stdin is not valid UTF-16LE');
  expectResult(await box.ray([...resume, 'new.txt']), '[café \ufffd]');
});

test.runIf(process.platform === 'linux')('so is one in an argument or a variable, unlike a real U+FFFD', async () => {
  const box = new Sandbox({ ...oneAsk(), 'old.txt': WINDOWS_1252 });
  const shown = await pause(box);
  const resume = (flags: string) => {
    const line = `export INPUT="$(cat old.txt)"; exec node "$0" --resume ${shown.run_id} ${flags}`;
    return box.start('bash', ['-c', line, rayBin]).exit;
  };
  expectError(await resume('--input "$INPUT"'), '--input is not valid UTF-8');
  expectError(await resume('--input-env INPUT'), 'INPUT is not valid UTF-8');
  expectResult(await answer(box, shown, 'caf\ufffd'), '[caf\ufffd]');
});

test("a run's first input may hold such bytes", async () => {
  const box = new Sandbox({ 'w/1_ECHO.sh': 'echo "$RAYMOND_INPUT"', 'old.txt': WINDOWS_1252 });
  expectResult(await box.ray(['w', '--input-file', 'old.txt']), 'caf\ufffd');
  expectResult(await box.start('bash', ['-c', 'node "$0" w --input "$(cat old.txt)"', rayBin]).exit, 'caf\ufffd');
});

test('a refusal names its ask if that is not the one shown', async () => {
  const box = new Sandbox({
    ...oneAsk(),
    'w/START.sh': 'echo "<fork>ASK</fork><goto>ASK</goto>"',
    'w/ASK.sh': `echo '<ask next="END" options="yes,no">Go?</ask>'`,
  });
  const shown = await pause(box, ['--ask-grace', '1000']);
  const [other] = shown.pending;
  expect((await answer(box, shown, 'x')).json.error).toBe('The answer must be one of: yes, no.');
  expect((await answer(box, { ...shown, asking: other }, 'x')).json).toMatchObject({
    asking: shown.asking,
    error: `The answer to ${other.ask_id}, which is still pending, was refused. The answer must be one of: yes, no.`,
  });
});

test("a broken config stops an answer only if the run may be a cluster's", async () => {
  const box = new Sandbox(oneAsk());
  box.env.RAYMOND_STATE_DIR = box.path('state');
  const shown = await pause(box);
  box.write({ '.raymond/config.toml': '[raymond]\nbudget = ' });
  expectError(await answer(box, { ...shown, run_id: 'elsewhere' }, 'yes'), /config\.toml:2: .*\n.*no answer was taken/);
  const answered = await answer(box, shown, 'yes');
  expectResult(answered, '[yes]');
  expect(answered.stderr).toMatch(/config\.toml:2: .*\n.*no notification/);
  box.write({ [`state/cluster/default/runs/${shown.run_id}/journal.jsonl`]: '' });
  expectError(await answer(box, shown, 'yes'), 'no answer was taken');
});
