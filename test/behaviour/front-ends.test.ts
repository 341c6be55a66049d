import { expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.js';
import { answer, expectError, isAlive, oneAsk, pause, TWO_ASKS, waitFor } from '../support/workflows.js';
import { onBothEngines, uniqueId } from './engines.js';

onBothEngines((engine) => {
  test('SIGINT ends the step and keeps the run, and a pause ends what was left in the background', async () => {
    const id = uniqueId();
    const box = engine.sandbox({
      ...oneAsk(),
      'w/START.sh': `sleep 600 & echo $! > pid; echo '<print>begun</print>'\n${waitFor('go')}echo '<ask next="END">Go?</ask>'`,
    });
    const client = box.startRay(['w', '--on-ask=pause', '--workflow-id', id]);
    await expect.poll(client.stderr).toContain('begun');
    client.child.kill('SIGINT');
    expectError(await client.exit, 'interrupted. The run is kept.');
    const first = box.read('pid');
    expect(isAlive(first)).toBe(false);
    box.write({ go: '' });
    expect((await box.ray(['--resume', id])).code).toBe(2);
    expect(box.read('pid')).not.toBe(first);
    expect(isAlive(box.read('pid'))).toBe(false);
  });

  test('the daemon and the CLI have one inbox', async () => {
    const box = engine.sandbox({ ...TWO_ASKS, 'w/workflow.yaml': 'name: Two asks' });
    const daemon = await startDaemon(box, ['--root', '.']);
    const runId = await daemon.start('w');
    const first = await daemon.ask(runId);
    const second = (await answer(box, { run_id: runId, asking: first }, 'cli')).json.asking;
    await expect.poll(async () => JSON.stringify((await daemon.get('/asks')).body)).toContain(second.ask_id);
    const sent = await daemon.post(`/runs/${runId}/asks/${second.ask_id}`, { response: 'http' });
    expect(sent.status, JSON.stringify(sent.body)).toBe(200);
    expect((await daemon.until(runId, 'completed')).result).toBe('cli,http');
    expect((await daemon.send('DELETE', `/runs/${runId}`)).status).toBeLessThan(300);
    expect((await daemon.stop()).code).toBe(0);
  });

  test('an ask and the end of a run are notified', async () => {
    const box = engine.sandbox({
      ...oneAsk(),
      '.raymond/config.toml': '[raymond.notify]\ncommand = "cat >> told"',
      told: '',
    });
    const shown = await pause(box);
    await answer(box, shown, 'yes');
    const told = () =>
      box
        .read('told')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    await expect.poll(told).toMatchObject([
      { event: 'ask', ask: shown.asking },
      { event: 'completed', result: '[yes]' },
    ]);
  });

  test('--events gets the events of each call, and --init-config writes a config that is read', async () => {
    const box = engine.sandbox(oneAsk());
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
    expect(types).toEqual([
      'run_started',
      ...step,
      'ask_shown',
      'answer_given',
      'ask_answered',
      ...step,
      'run_completed',
    ]);
    expect(box.exists('work/main')).toBe(true);
  });

  test('a resume keeps --dangerously-skip-permissions until it is given as =false', async () => {
    const box = engine.sandbox(oneAsk());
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
});
