import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, pause, TWO_ASKS } from '../support/workflows.js';
import { hasTemporal, onBothEngines, temporal } from './engines.js';

const OLD_RUNS = join(import.meta.dirname, '..', 'fixtures', 'paused');

async function move(from, to, runId) {
  await from.ray(['export', runId, '--output', 'out.zip', '--force']);
  copyFileSync(from.path('out.zip'), to.path('in.zip'));
  return to.ray(['import', 'in.zip']);
}

onBothEngines((engine) => {
  test('a newer export imports over an older one, and copies with different answers name their conflict', async () => {
    const [home, approver, rejecter] = [new Sandbox(TWO_ASKS), engine.sandbox(), new Sandbox()];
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
    expectResult(await move(home, approver, id), id);
    expectResult(await approver.ray(['--resume', id]), 'approve,ship');
  });

  test('an exported run completes under another HOME, with the first deleted and the conversation kept', async () => {
    const model = await startModelServer(
      inOrder('<call-workflow return="END">../lib/gate</call-workflow>', '<ask>Go?</ask>', 'last'),
    );
    const first = new Sandbox({
      'w/START.md': 'first turn',
      'w/END.sh': 'echo "<result>$RAYMOND_INPUT $(cat "$RAYMOND_TASK_FOLDER/notes")</result>"',
      'lib/gate/1_ASK.md': 'second turn',
      'lib/gate/2_DONE.md': 'third turn: {{input}}',
    });
    const second = new Sandbox();
    for (const box of [first, second]) useAgentClis(box, model);
    await engine.isolate(second);
    const shown = await pause(first);
    first.write({ [`.raymond/tasks/${shown.run_id}/main/notes`]: 'noted' });
    const file = (await first.ray(['export', shown.run_id])).stdout.trim();
    expectError(await first.ray(['export', shown.run_id]), '--force');
    copyFileSync(file, second.path('run.zip'));
    rmSync(first.root, { recursive: true });

    expectResult(await second.ray(['import', 'run.zip']), shown.run_id);
    expectError(await second.ray(['import', 'run.zip']), 'already exists');
    expectResult(await answer(second, shown, 'yes'), 'last noted');
    expect(model.last.userTexts.map((text) => text.trim())).toEqual(['first turn', 'second turn', 'third turn: yes']);
    expect(model.last.assistantTexts).toContain('<ask>Go?</ask>');
  });

  test.each(readdirSync(OLD_RUNS))('a run exported in format %s is imported and resumes', async (format) => {
    const box = await engine.isolate(new Sandbox());
    expectResult(await box.ray(['import', join(OLD_RUNS, format, 'export.zip')]), 'paused');
    const asks = (await box.ray(['asks', 'paused', '--json'])).json;
    expect((await answer(box, { run_id: 'paused', asking: asks[0] }, 'yes')).code).toBe(2);
    const result = readFileSync(join(OLD_RUNS, format, 'result.txt'), 'utf8').trim();
    expectResult(await answer(box, { run_id: 'paused', asking: asks[1] }, 'no'), result);
  });
});

test.skipIf(!hasTemporal)('a run and its conversation move to a cluster, and on to another machine', async () => {
  const model = await startModelServer(inOrder('<ask>First?</ask>', '<ask>Second?</ask>', 'last'));
  const first = new Sandbox({ 'w/1_A.md': 'one', 'w/2_B.md': 'two {{input}}', 'w/3_C.md': 'three {{input}}' });
  const [cluster, last] = [new Sandbox(), new Sandbox()];
  for (const box of [first, cluster, last]) useAgentClis(box, model);
  const [shown] = await Promise.all([pause(first), temporal.isolate(cluster)]);
  expectResult(await move(first, cluster, shown.run_id), shown.run_id);
  rmSync(first.root, { recursive: true });

  const asked = await answer(cluster, shown, 'yes');
  expect(asked.json, asked.stderr).toMatchObject({ asking: { prompt: 'Second?' } });
  expectResult(await move(cluster, last, shown.run_id), shown.run_id);
  rmSync(cluster.home, { recursive: true, maxRetries: 5 });

  expectResult(await answer(last, asked.json, 'no'), 'last');
  expect(model.requests).toHaveLength(3);
  expect(model.last.userTexts.map((text) => text.trim().split('\n')[0])).toEqual(['one', 'two yes', 'three no']);
  expect(model.last.assistantTexts).toEqual(['<ask>First?</ask>', '<ask>Second?</ask>']);
});
