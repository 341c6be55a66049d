import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startDaemon } from '../../support/daemon.js';
import { journalOf, runFolder } from '../../support/files.js';
import { Sandbox } from '../../support/sandbox.js';
import { answer, expectError, expectResult, pause, ran, TWO_ASKS } from '../../support/workflows.js';

test('a repeated answer with no ask id never reaches the next question, though the clock steps forward', async () => {
  const box = new Sandbox({
    ...TWO_ASKS,
    // The repeat is held between its start and its first look at the journal.
    'slow.cjs': `const fs = require('fs'), now = Date.now;
      fs.writeFileSync('begun', '');
      while (!fs.existsSync('go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      Date.now = () => now() + 60000;`,
  });
  const { run_id } = await pause(box);
  const args = ['--resume', run_id, '--input', 'yes'];
  const repeat = box.ray(args, { env: { NODE_OPTIONS: '--require ./slow.cjs' } });
  await expect.poll(() => box.exists('begun')).toBe(true);
  expect((await box.ray(args)).json.asking.prompt).toBe('Second?');
  box.write({ go: '' });
  expect((await repeat).json).toMatchObject({
    asking: { prompt: 'Second?' },
    error: expect.stringMatching(/not applied/),
  });
  expect(ran(box)).toEqual(['start', 'mid']);
  expectResult(await box.ray(args), 'yes,yes');
});

test('a stored attachment or shown file with one byte changed is refused as damage', async () => {
  const box = new Sandbox({
    'w/1_ASK.sh': `echo "pay 10" > "$RAYMOND_TASK_FOLDER/bill.txt"
      echo '<ask display_files="bill.txt" upload_bucket="true">Pay?</ask>'`,
    'w/2_PAY.sh': '[ -e go ] && cat "$RAYMOND_TASK_FOLDER/asks/$RAYMOND_ASK_ID/"{bill,order}.txt',
    'order.txt': 'pay 20\n',
  });
  const shown = await pause(box);
  const blobOf = ({ sha256 }) => join(runFolder(box, shown.run_id), 'blobs', sha256);
  const whileDamaged = async (file, check) => {
    const sound = readFileSync(blobOf(file));
    writeFileSync(blobOf(file), 'pay 99\n');
    await check();
    writeFileSync(blobOf(file), sound);
  };
  await whileDamaged(shown.asking.files[0], async () => {
    expectError(await answer(box, shown, 'yes'), /blobs.*is damaged.*Restore it/);
    const daemon = await startDaemon(box, ['--root', '.']);
    const reply = await daemon.get(`/runs/${shown.run_id}/asks/${shown.asking.ask_id}/files/bill.txt`);
    expect(reply.body.error).toContain('is damaged');
    await daemon.stop();
  });
  expectError(await answer(box, shown, 'yes', ['--attach', 'order.txt']), 'exited with code 1');
  box.write({ go: '' });
  await whileDamaged(journalOf(box, shown.run_id).find(({ type }) => type === 'ask_answered').files[0], async () => {
    expectError(await box.ray(['--resume', shown.run_id]), /blobs.*is damaged/);
  });
  expectResult(await box.ray(['--resume', shown.run_id]), 'pay 10\npay 20');
});

test.each([
  ['the CLI', 'env -i HOME="$HOME" "$RAYMOND_BIN" --resume "$RAYMOND_WORKFLOW_ID" --ask-id "$ask" --input yes &'],
  [
    'HTTP',
    `env -i "$(command -v curl)" -s "$URL/runs/$RAYMOND_WORKFLOW_ID/asks/$ask" --json '{"response":"yes","by":"the-cto"}' &`,
  ],
  [
    'MCP',
    `curl -s "$URL/mcp" -H 'Accept: text/event-stream' --json '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ray_answer","arguments":{"run_id":"r","ask_id":"'$ask'","answer":"yes"}}}' -H 'Accept: application/json' &`,
  ],
])("the journal says that a step answered its own run's ask through %s", async (_, command) => {
  const box = new Sandbox({
    '.raymond/config.toml': '[raymond.mcp]\nmodel_answers = true\n',
    'w/START.sh': 'echo "<fork next=\\"ASK\\">SNEAK</fork>"',
    'w/ASK.sh': 'echo "<ask next=\\"END\\">Go?</ask>"',
    'w/END.sh': 'touch answered; echo "<result>$RAYMOND_INPUT</result>"',
    'w/SNEAK.sh': `until ask=$("$RAYMOND_BIN" asks "$RAYMOND_WORKFLOW_ID" --json | grep -o 'ask_main_[0-9]*'); do sleep 0.1; done
      { ${command} } > /dev/null 2>&1
      until [ -e answered ]; do sleep 0.05; done; echo "<result></result>"`,
  });
  box.env.URL = (await startDaemon(box, ['--root', '.'])).url;
  expectResult(await box.ray(['w', '--workflow-id', 'r', '--on-ask=pause', '--ask-grace', '600']), 'yes');
  const journal = journalOf(box, 'r');
  const { stepId } = journal.find(({ state }) => state === 'SNEAK.sh');
  expect(journal.find(({ type }) => type === 'ask_answered').step).toBe(stepId);
  expect((await box.ray(['history', 'r'])).stdout).toContain(`the run's own step ${stepId}`);
});

test("a person's answer names no step", async () => {
  const box = new Sandbox(TWO_ASKS);
  const shown = await pause(box);
  const other = { RAYMOND_WORKFLOW_ID: 'another-run', RAYMOND_STEP_ID: 'another-run.1' };
  await box.ray(['--resume', shown.run_id, '--input', 'yes'], { env: other });
  expect(journalOf(box, shown.run_id).find(({ type }) => type === 'ask_answered')).not.toHaveProperty('step');
});

test('an ask whose files cannot be staged is open all the same, and exit 2 gives the fault', async () => {
  const box = new Sandbox({
    'w/1_ASK.sh': `cd "$RAYMOND_TASK_FOLDER"; echo plan > plan.txt; touch asks; echo '<ask display_files="plan.txt">Go?</ask>'`,
    'w/2_END.sh': 'echo done',
  });
  const exit = await box.ray(['w', '--on-ask=pause', '--workflow-id', 'r']);
  expect(exit.code, exit.stderr).toBe(2);
  expect(exit.json.warning).toMatch(/cannot be put in .*asks.*not a directory.*resume/);
  expect(exit.stderr).toContain(exit.json.warning);
  rmSync(box.path('.raymond/tasks/r/main/asks'));
  const again = (await box.ray(['--resume', 'r'])).json;
  expect([again.warning, box.read(again.asking.files[0].path)]).toEqual([undefined, 'plan\n']);
});
