import { copyFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useAgentClis } from '../../support/agent-clis.js';
import { inOrder, startModelServer } from '../../support/model-server.js';
import { Sandbox } from '../../support/sandbox.js';
import { answer, expectError, expectResult, pause, TWO_ASKS } from '../../support/workflows.js';

async function move(from, to, runId) {
  await from.ray(['export', runId, '--output', 'out.zip', '--force']);
  copyFileSync(from.path('out.zip'), to.path('in.zip'));
  return to.ray(['import', 'in.zip']);
}

test('a newer export imports over an older one, and copies with different answers name their conflict', async () => {
  const [home, approver, rejecter] = [new Sandbox(TWO_ASKS), new Sandbox(), new Sandbox()];
  const shown = await pause(home);
  const id = shown.run_id;
  for (const box of [approver, rejecter]) expectResult(await move(home, box, id), id);
  const second = (await answer(approver, shown, 'approve')).json;
  await answer(rejecter, shown, 'reject');

  expectError(
    await move(approver, rejecter, id),
    /conflict: here .* answered "reject".* but in in.zip .* answered "approve"/,
  );
  expectError(await move(rejecter, approver, id), /conflict: here .* answered "approve".* answered "reject"/);
  expectError(await move(home, approver, id), 'has gone further');
  expectResult(await move(approver, home, id), id);
  home.write({ first: 'approve' });
  expectResult(await answer(home, second, 'ship'), 'approve,ship');
});

test("a rewound run that was given task folder paths leaves the original run's folder alone", async () => {
  const box = new Sandbox({
    'w/START.sh': `cd "$RAYMOND_TASK_FOLDER"; echo "$PWD/by-file" > pointer; ln -s "$PWD/by-link" link
      echo "<fork next=\\"END\\" cd=\\"$PWD\\" input=\\"$PWD/by-input\\" place=\\"$PWD/by-variable\\" task=\\"inherit\\">WRITE</fork>"`,
    'w/WRITE.sh': `for path in "$RAYMOND_INPUT" "$place" "$(cat pointer)" link by-directory; do echo "$RAYMOND_WORKFLOW_ID" > "$path"; done
      echo '<result></result>'`,
    'w/END.sh': 'echo "<result>end</result>"',
  });
  await box.ray(['w', '--workflow-id', 'r']);
  const copy = (await box.ray(['rewind', 'r', '2'])).stdout.trim();
  expectResult(await box.ray(['--resume', copy]), 'end');
  for (const id of ['r', copy]) {
    const folder = `.raymond/tasks/${id}/main`;
    const written = readdirSync(box.path(folder)).filter((name) => name.startsWith('by-'));
    expect(written.map((name) => box.read(`${folder}/${name}`))).toEqual(Array(5).fill(`${id}\n`));
  }
});

test('after a rewind a model is told of its new task folder, and cannot write to the old one', async () => {
  const box = new Sandbox({ 'w/1_PLAN.md': 'Work in {{task_folder}}.', 'w/2_WRITE.md': 'Write it.' });
  const model = await startModelServer(() => 'ok');
  useAgentClis(box, model);
  await box.ray(['w', '--workflow-id', 'r']);
  const copy = (await box.ray(['rewind', 'r', '2'])).stdout.trim();
  const old = box.path('.raymond/tasks/r/main/late.txt');
  model.script = inOrder({ tool: 'Write', input: { file_path: old, content: 'late' } }, 'ok');
  expectResult(await box.ray(['--resume', copy]), 'ok');
  expect(model.last.prompt).toContain(`moved to ${box.path(`.raymond/tasks/${copy}/main`)}`);
  expect(box.exists(old)).toBe(false);
});

test('a workflow id that is used again after gc gets new step ids', async () => {
  const box = new Sandbox({ 'w/1_PAY.sh': 'echo "$RAYMOND_STEP_ID"' });
  const ids = [];
  for (let round = 0; round < 3; round++) {
    ids.push((await box.ray(['w', '--workflow-id', 'order'])).stdout.trim());
    await box.ray(['gc']);
  }
  expect(ids[0]).toBe('order.1');
  expect(new Set(ids).size).toBe(3);
});
