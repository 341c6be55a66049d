import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, pause, ran } from '../support/workflows.js';
import { onBothEngines, uniqueId } from './engines.js';

onBothEngines((engine) => {
  test('a rewind to a step repeats it under a new id, with a copy of the task folder', async () => {
    const id = uniqueId();
    const box = engine.sandbox({
      'w/1_A.sh': 'echo a >> ran.log; echo kept > "$RAYMOND_TASK_FOLDER/file"',
      'w/2_B.sh': 'echo "$RAYMOND_STEP_ID $(cat "$RAYMOND_TASK_FOLDER/file")"',
    });
    expectResult(await box.ray(['w', '--workflow-id', id]), `${id}.2 kept`);
    const { run_id } = (await box.ray(['rewind', id, '2', '--json'])).json;
    expectResult(await box.ray(['--resume', run_id]), `${run_id}.2 kept`);
    expect(ran(box)).toEqual(['a']);
    expectError(await box.ray(['rewind', id, '3']), 'no step or ask "3"');
  });

  test("a rewound run that was given task folder paths leaves the original run's folder alone", async () => {
    const id = uniqueId();
    const box = engine.sandbox({
      'w/START.sh': `cd "$RAYMOND_TASK_FOLDER"; echo "$PWD/by-file" > pointer; ln -s "$PWD/by-link" link
      echo "<fork next=\\"END\\" cd=\\"$PWD\\" input=\\"$PWD/by-input\\" place=\\"$PWD/by-variable\\" task=\\"inherit\\">WRITE</fork>"`,
      'w/WRITE.sh': `for path in "$RAYMOND_INPUT" "$place" "$(cat pointer)" link by-directory; do echo "$RAYMOND_WORKFLOW_ID" > "$path"; done
      echo '<result></result>'`,
      'w/END.sh': 'echo "<result>end</result>"',
    });
    await box.ray(['w', '--workflow-id', id]);
    const copy = (await box.ray(['rewind', id, '2'])).stdout.trim();
    expectResult(await box.ray(['--resume', copy]), 'end');
    for (const runId of [id, copy]) {
      const folder = `.raymond/tasks/${runId}/main`;
      const written = readdirSync(box.path(folder)).filter((name) => name.startsWith('by-'));
      expect(written.map((name) => box.read(`${folder}/${name}`))).toEqual(Array(5).fill(`${runId}\n`));
    }
  });

  test('after a rewind a model is told of its new task folder, and cannot write to the old one', async () => {
    const id = uniqueId();
    const box = new Sandbox({ 'w/1_PLAN.md': 'Work in {{task_folder}}.', 'w/2_WRITE.md': 'Write it.' });
    const model = await startModelServer(() => 'ok');
    useAgentClis(box, model);
    await engine.isolate(box);
    await box.ray(['w', '--workflow-id', id]);
    const copy = (await box.ray(['rewind', id, '2'])).stdout.trim();
    const old = box.path(`.raymond/tasks/${id}/main/late.txt`);
    model.script = inOrder({ tool: 'Write', input: { file_path: old, content: 'late' } }, 'ok');
    expectResult(await box.ray(['--resume', copy]), 'ok');
    expect(model.last.prompt).toContain(`moved to ${box.path(`.raymond/tasks/${copy}/main`)}`);
    expect(box.exists(old)).toBe(false);
  });

  test('a rewound run goes on from the conversation as it was, and the old run stays whole', async () => {
    const box = new Sandbox({ 'w/1_A.md': 'a', 'w/2_B.md': '{{input}}' });
    const model = await startModelServer(inOrder('<ask>?</ask>', 'no tag'));
    useAgentClis(box, model);
    await engine.isolate(box);
    const shown = await pause(box);
    await answer(box, shown, 'no');
    const before = (await box.ray(['history', shown.run_id])).stdout;
    const runId = (await box.ray(['rewind', shown.run_id, shown.asking.ask_id])).stdout.trim();
    expect((await answer(box, { ...shown, run_id: runId }, 'yes')).code).toBe(0);
    expect(
      model.requests.map(({ userTexts }) => userTexts.map((text) => text.trim().split('\n')[0]).join(' ')),
    ).toEqual(['a', 'a no', 'a yes']);
    expect((await box.ray(['history', shown.run_id])).stdout).toBe(before);
  });
});
