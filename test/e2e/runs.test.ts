import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { repository, Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, oneAsk, pause, ran, TWO_ASKS, untilPast } from '../support/workflows.js';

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

test('a file that is no export imports nothing', async () => {
  const box = new Sandbox({ 'run.zip': 'not a zip' });
  expectError(await box.ray(['import', 'run.zip']), 'run.zip');
  expect((await box.ray(['--list'])).stdout).toBe('');
});

test.each(readdirSync(join(repository, 'test/fixtures/paused')))(
  'a run paused in format %s still resumes',
  async (format) => {
    const box = new Sandbox();
    cpSync(join(repository, 'test/fixtures/paused', format), box.project, { recursive: true });
    expectResult(await box.ray(['import', 'export.zip']), 'paused');
    // The journal as that version stored it, whatever an import may do to one.
    const stored = (await box.ray(['asks', '--json', '--state-dir', 'state'])).json;
    const asks = (await box.ray(['asks', '--json'])).json;
    expect(stored.map((ask) => [ask.ask_id, ask.prompt])).toEqual(asks.map((ask) => [ask.ask_id, ask.prompt]));
    expect(asks).toHaveLength(2);
    expect((await answer(box, { run_id: 'paused', asking: asks[0] }, 'yes')).code).toBe(2);
    expectResult(await answer(box, { run_id: 'paused', asking: asks[1] }, 'no'), box.read('result.txt').trim());
  },
);

test('a rewind to a step repeats it under a new id, with a copy of the task folder', async () => {
  const box = new Sandbox({
    'w/1_A.sh': 'echo a >> ran.log; echo kept > "$RAYMOND_TASK_FOLDER/file"',
    'w/2_B.sh': 'echo "$RAYMOND_STEP_ID $(cat "$RAYMOND_TASK_FOLDER/file")"',
  });
  expectResult(await box.ray(['w', '--workflow-id', 'r']), 'r.2 kept');
  const { run_id } = (await box.ray(['rewind', 'r', '2', '--json'])).json;
  expectResult(await box.ray(['--resume', run_id]), `${run_id}.2 kept`);
  expect(ran(box)).toEqual(['a']);
  expectError(await box.ray(['rewind', 'r', '3']), 'no step or ask "3"');
});

test('gc removes finished runs only', async () => {
  const box = new Sandbox({ ...oneAsk(), 'ok/1_A.sh': '', 'bad/1_A.sh': 'exit 1' });
  await pause(box, ['--workflow-id', 'paused']);
  for (const id of ['ok', 'bad']) await box.ray([id, '--workflow-id', id]);
  expect((await box.ray(['gc', '--older-than', '1h'])).stdout).toBe('');
  expect((await box.ray(['gc', '--dry-run', '--failed', '--json'])).json).toEqual(['bad', 'ok']);
  expectError(await box.ray(['gc', 'paused']), 'not finished');
  expect((await box.ray(['gc'])).stdout).toBe('ok\n');
  expect((await box.ray(['--list'])).stdout).toBe('paused\nbad\n');
});

test('--events gets the events of each call, and --init-config writes a config that is read', async () => {
  const box = new Sandbox(oneAsk());
  const config = (await box.ray(['--init-config'])).stdout.trim();
  box.write({
    [config]: box.read(config).replace('[raymond]\n', '[raymond]\ntask_folder_pattern = "work/{{agent_id}}"\n'),
  });
  await answer(box, await pause(box, ['--events', 'events']), 'yes', ['--events', 'events']);
  const types = box
    .read('events')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).type);
  const step = ['step_started', 'step_finished'];
  expect(types).toEqual(['run_started', ...step, 'ask_shown', 'ask_answered', ...step, 'run_completed']);
  expect(box.exists('work/main')).toBe(true);
});

test('a resume keeps --dangerously-skip-permissions until it is given as =false', async () => {
  const box = new Sandbox(oneAsk());
  const { run_id } = await pause(box, ['--dangerously-skip-permissions', '--events', 'events']);
  for (const flags of [[], ['--dangerously-skip-permissions=false']])
    await box.ray(['--resume', run_id, '--events', 'events', ...flags]);
  const settings = box
    .read('events')
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).settings ?? []);
  expect(settings.map((each) => each.skipPermissions)).toEqual([true, false]);
});

test('the published schemas accept what ray does, and not its opposite', async () => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const check = (name: string, value) =>
    ajv.validate(JSON.parse(readFileSync(join(repository, 'dist/schemas', `${name}.json`), 'utf8')), value);
  const shown = await pause(new Sandbox(oneAsk('options="a,b" timeout="1h" upload_bucket="true"')));
  expect([check('asking', shown), check('asking', { ...shown, asking: {} })]).toEqual([true, false]);
  expect([5, -1].map((budget) => check('manifest', { default_budget: budget }))).toEqual([true, false]);
  expect(['goto', 7].map((tag) => check('frontmatter', { allowed_transitions: [{ tag, target: 'A' }] }))).toEqual([
    true,
    false,
  ]);
});

test('the library starts, answers, inspects, cancels and follows runs', async () => {
  const box = new Sandbox({
    ...TWO_ASKS,
    'use.mjs': `import { Ray, RayError } from ${JSON.stringify(join(repository, 'dist/index.js'))};
      const ray = new Ray();
      const first = await ray.start({ workflow: 'w' });
      const seen = (async () => {
        const types = [];
        for await (const event of ray.events(first.run_id)) types.push(event.type);
        return types;
      })();
      const second = await ray.answer(first.run_id, { askId: first.asking.ask_id, text: 'yes', by: 'ci' });
      const clash = await ray.answer(first.run_id, { askId: first.asking.ask_id, text: 'no' }).catch((error) => error instanceof RayError && error.code);
      await ray.cancel(first.run_id);
      const [{ by, via }] = (await ray.history(first.run_id)).filter((item) => item.type === 'ask');
      console.log(JSON.stringify([second.asking.prompt, clash, by, via, (await ray.inspect(first.run_id)).status, (await seen).at(-1)]));`,
  });
  const exit = await box.start(process.execPath, ['use.mjs']).exit;
  expect(exit.json, exit.stderr).toEqual(['Second?', 'conflict', 'ci', 'library', 'cancelled', 'run_cancelled']);
});

test('the listings mark an ask whose deadline has passed, and no other', async () => {
  const box = new Sandbox(oneAsk('timeout="$LIMIT"'));
  const open = await pause(box, [], { env: { LIMIT: '1h' } });
  const late = await pause(box, [], { env: { LIMIT: '4s' } });
  await untilPast(late.asking.timeout_at);
  for (const listing of ['asks', '--status']) {
    expect((await box.ray([listing, late.run_id])).stdout).toContain(`(expired at ${late.asking.timeout_at}) Go?`);
    expect((await box.ray([listing, open.run_id])).stdout).toMatch(/[^)] Go\?/);
  }
});
