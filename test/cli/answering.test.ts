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
