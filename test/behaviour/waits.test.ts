import { expect, test } from 'vitest';
import { answer, expectError, expectResult, pause, ran, waitFor } from '../support/workflows.js';
import { onBothEngines, uniqueId } from './engines.js';

const AWAIT_CI = '# ray: wait: {event: ci}\necho "$RAYMOND_INPUT" >> ran.log';

onBothEngines((engine) => {
  test('a wait is no ask; each event is taken once, an early one is kept, and one for a finished run is refused', async () => {
    const id = uniqueId();
    const box = engine.sandbox({
      'w/1_FIRST.sh': AWAIT_CI,
      'w/2_ASK.sh': 'echo "<ask>Go?</ask>"',
      'w/3_SECOND.sh': `${AWAIT_CI}; echo end`,
    });
    const blocked = box.ray(['w', '--workflow-id', id, '--on-ask=pause']);
    const status = async () => (await box.ray(['--status', id, '--json'])).stdout;
    await expect.poll(status).toMatch(/"waiting_event": ?"ci"/);
    const send = (input, key) => box.ray(['signal', id, 'ci', '--input', input, '--id', key]);
    const first = await send('one', 'a');
    expect([first.code, (await blocked).code]).toEqual([2, 2]);
    expect((await send('one', 'a')).code).toBe(2);
    expectError(await send('other', 'a'), 'already used for another event');
    expect((await send('two', 'b')).code).toBe(2);
    expectResult(await answer(box, first.json, 'yes'), 'end');
    expect(ran(box)).toEqual(['one', 'two']);
    expectError(await send('three', 'c'), 'is completed, so it takes no event');
  });

  test('a wait that times out goes to timeout_next, and a bare resume does not cut a wait short', async () => {
    const box = engine.sandbox({
      'w/START.sh': '# ray: wait: {event: ci, timeout: 50ms, timeout_next: LATER}\necho "<result>came</result>"',
      'w/LATER.sh': '# ray: wait: 1h\necho "<result>too soon</result>"',
    });
    const { run_id } = (await box.ray(['w', '--detach'])).json;
    const poll = async () => (await box.ray(['--resume', run_id, '--detach'])).json.agents;
    await expect.poll(poll).toMatchObject([{ current_state: 'LATER.sh', waiting_for: 'time' }]);
    const [{ waiting_until }] = await poll();
    const again = await box.ray(['--resume', run_id, '--detach=2']);
    expect([again.code, again.json.agents[0].waiting_until]).toEqual([3, waiting_until]);
    await box.ray(['cancel', run_id]);
  });

  test('a detached run goes on alone, and a failure is retried only once it has been reported', async () => {
    const box = engine.sandbox({ 'w/1_A.sh': `${waitFor('go')}echo try >> ran.log; [ -e mended ] && echo done` });
    const started = await box.ray(['w', '--detach']);
    expect(started).toMatchObject({ code: 3, json: { status: 'running', agents: [{ current_state: '1_A.sh' }] } });
    const id = started.json.run_id;
    box.write({ go: '' });
    await expect.poll(async () => (await box.ray(['--status', id, '--json'])).json.status).toBe('failed');
    box.write({ mended: '' });
    expectError(await box.ray(['--resume', id, '--detach=60']), 'exited with code 1');
    expect(ran(box)).toEqual(['try']);
    expectResult(await box.ray(['--resume', id, '--detach=60']), 'done');
  });

  test('a pause lets the running step finish, and starts no other until a resume; a rewind takes a state', async () => {
    const id = uniqueId();
    const box = engine.sandbox({
      'w/1_A.sh': `echo a >> ran.log; ${waitFor('go')}`,
      'w/2_B.sh': 'echo b >> ran.log; echo done',
    });
    const running = box.ray(['w', '--workflow-id', id]);
    await expect.poll(() => ran(box)).toEqual(['a']);
    expect((await box.ray(['pause', id])).code).toBe(0);
    box.write({ go: '' });
    expectError(await running, 'paused');
    expect(ran(box)).toEqual(['a']);
    expectResult(await box.ray(['--resume', id]), 'done');
    expectResult(await box.ray(['--resume', (await box.ray(['rewind', id, '2_B'])).stdout.trim()]), 'done');
    expect(ran(box)).toEqual(['a', 'b', 'b']);
  });

  test('a text sent to a waiting agent goes with its next prompt, and with no later one', async () => {
    const box = engine.sandbox({
      'w/workflow.yaml': 'backend: {name: command, options: {command: [tee, -a, sent]}}\n',
      'w/1_ASK.sh': 'echo "<ask>Go?</ask>"',
      'w/2_A.md': 'First.',
      'w/3_B.md': 'Second.',
    });
    const shown = await pause(box);
    expect((await box.ray(['steer', shown.run_id, 'Use tabs. <goto>NOWHERE</goto>'])).code).toBe(0);
    expectError(await box.ray(['steer', shown.run_id, 'x', '--agent', 'nobody']), 'Name one of: main');
    expectResult(await answer(box, shown, 'yes'), 'Second.');
    expect(box.read('sent')).toMatch(/^First.\n\n.*: Use tabs. <goto>NOWHERE<\/goto>Second.$/);
  });
});
