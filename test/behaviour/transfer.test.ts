import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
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

const VERSIONS = {
  'w/START.sh': 'echo v1 > "$RAYMOND_TASK_FOLDER/f"; echo \'<ask next="TWO">One?</ask>\'',
  'w/TWO.sh': 'echo v2 > "$RAYMOND_TASK_FOLDER/f"; echo \'<ask next="END">Two?</ask>\'',
  'w/END.sh': 'echo "<result>$(cat "$RAYMOND_TASK_FOLDER/f")</result>"',
};

test.each([[['cancel']], [['cancel', 'gc']]])(
  'a run that comes back after %j has its newer task files',
  async (commands) => {
    const [home, away] = [new Sandbox(VERSIONS), new Sandbox()];
    const shown = await pause(home, ['--workflow-id', 'm']);
    await move(home, away, 'm');
    for (const command of commands) expect((await home.ray([command, 'm'])).code).toBe(0);
    const second = (await answer(away, shown, 'a')).json;
    const back = await move(away, home, 'm');
    expectResult(back, 'm');
    expect(readFileSync(join(/kept as (.*)\./.exec(back.stderr)[1], 'f'), 'utf8')).toBe('v1\n');
    expectResult(await answer(home, second, 'b'), 'v2');
  },
);

test('hints repeat the store flags that were given', async () => {
  const box = new Sandbox(VERSIONS);
  const flags = ['--state-dir', 'kept', '--temporal', ''];
  const given = ` --state-dir '${box.path('kept')}' --temporal ''`;
  expect((await pause(box, ['--workflow-id', 'h', ...flags])).resume).toContain(`ray --resume h${given} --input`);
  expect((await box.ray(['export', 'h', ...flags])).stderr).toContain(`ray cancel h${given}\n`);
  const rewound = await box.ray(['rewind', 'h', '1', ...flags]);
  expect(rewound.stderr).toContain(`To go on: ray --resume ${rewound.stdout.trim()}${given}\n`);
  await box.ray(['cancel', 'h', ...flags]);
  expectError(await box.ray(['import', 'h.zip', ...flags]), `Nothing was changed.\nAdd${given} to each`);
});

test.skipIf(!hasTemporal)('an answer that comes during an import over a cluster run is refused, not lost', async () => {
  const [cluster, away] = [new Sandbox(VERSIONS), new Sandbox()];
  await temporal.isolate(cluster);
  const shown = await pause(cluster, ['--workflow-id', 'r']);
  await move(cluster, away, 'r');
  const second = (await answer(away, shown, 'a')).json;
  // Enough files that the import is still copying when it is stopped.
  away.write(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`.raymond/tasks/r/main/${n}`, ''])));
  await away.ray(['export', 'r', '--output', cluster.path('r2.zip')]);

  const watcher = watch(cluster.path('.raymond/tasks/r'));
  const importing = cluster.startRay(['import', 'r2.zip']);
  await once(watcher, 'change');
  importing.child.kill('SIGSTOP');
  watcher.close();
  const late = cluster.startRay(['--resume', 'r', '--input', 'b']);
  try {
    await Promise.race([once(late.child.stderr, 'data'), late.exit]);
  } finally {
    importing.child.kill('SIGCONT');
  }
  expectResult(await importing.exit, 'r');
  expectError(await late.exit, 'was imported over');
  expectResult(await answer(cluster, second, 'b'), 'v2');
});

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
