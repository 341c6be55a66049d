import { describe, expect, onTestFinished, test } from 'vitest';
import { addService, started } from '../skills/services/support.js';
import { useAgentClis } from '../support/agent-clis.js';
import { startModelServer } from '../support/model-server.js';
import { answer, expectResult, isAlive, logged, ran, waitFor } from '../support/workflows.js';
import { Cluster, temporal } from './rig.js';

describe.skipIf(!temporal)('with two workers', () => {
  test('a run waits for them, outlives a killed one and a restarted server, and repeats nothing recorded', async () => {
    const cluster = new Cluster();
    onTestFinished(() => cluster.stop());
    await cluster.startOwnServer();
    const box = cluster.sandbox({
      'w/START.sh': logged('start', '<fork n="1">MEET</fork><fork n="2">MEET</fork><join>ASK</join>'),
      // A worker has one slot, so the two agents can meet only on two workers.
      'w/MEET.sh': `touch met$n\n${waitFor('met1')}${waitFor('met2')}${logged('meet $WORKER', '<goto>$([ $WORKER = a ] && echo TALK || echo QUIT)</goto>')}`,
      'w/QUIT.sh': 'echo "<result></result>"',
      'w/TALK.md': 'before SAY <goto>HOLD</goto>',
      'w/HOLD.sh': `echo "hold $WORKER $RAYMOND_STEP_ID" >> ran.log
        [ $WORKER = b ] || { sleep 600 & echo $! > pid; echo '<print>holding</print>'; wait; }
        echo '<goto>MORE</goto>'`,
      'w/MORE.md': '---\nskills: [svc]\n---\nafter SAY <result></result>',
      'w/ASK.sh': logged('ask', '<ask next="END">Go?</ask>'),
      'w/END.sh': logged('end', '<result>$RAYMOND_INPUT</result>'),
    });
    const model = await startModelServer(({ prompt }) => /SAY (.*)/.exec(prompt)[1]);
    useAgentClis(box, model);
    addService(box);

    const client = box.startRay(['w', '--on-ask=pause']);
    await expect.poll(client.stderr).toMatch(/no worker .* ray worker --temporal/);
    const flags = ['--slots', '1', '--lost-after', '8'];
    const [a, b] = await Promise.all(['a', 'b'].map((name) => cluster.worker(name, flags, box.env)));
    await expect.poll(client.stderr).toContain('holding');
    await a.stop('SIGKILL');
    await expect.poll(() => isAlive(box.read('pid'))).toBe(false);
    const asked = await client.exit;
    expect(asked.code, asked.stderr).toBe(2);
    expect(asked.stderr).toMatch(/HOLD\.sh: its worker .* stopped answering/);
    // The conversation began under one HOME and went on under the other.
    expect(model.requests.map(({ userTexts }) => userTexts.map((text) => /(\w+) SAY/.exec(text)[1]))).toEqual([
      ['before'],
      ['before', 'after'],
    ]);

    expect(started(box).map(isAlive)).toEqual([false]);

    await cluster.restart();
    expectResult(await answer(box, asked.json, 'yes'), 'yes');
    expectResult(await answer(box, asked.json, 'yes'), 'yes');
    const stepId = ran(box)[3].split(' ')[2];
    expect(ran(box).sort()).toEqual([
      'ask',
      'end',
      `hold a ${stepId}`,
      `hold b ${stepId}`,
      'meet a',
      'meet b',
      'start',
    ]);
    await b.stop();
    expect(b.child.exitCode, b.output()).toBe(0);
  }, 240_000);
});
