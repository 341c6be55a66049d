import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  answer,
  expectError,
  expectResult,
  logged,
  oneAsk,
  pause,
  ran,
  TWO_ASKS,
  waitFor,
} from '../support/workflows.js';
import { temporal, useCluster } from './rig.js';

/** Preloaded into a client, it holds back updates and questions about a run until there is a file `go`. */
const SLOW = `const fs = require('node:fs');
const { prototype } = require('@temporalio/client').WorkflowClient;
for (const name of ['executeUpdateWithStart', '_describeWorkflowHandler']) {
  const send = prototype[name];
  prototype[name] = async function (...args) {
    fs.writeFileSync('sending', '');
    while (!fs.existsSync('go')) await require('node:timers/promises').setTimeout(25);
    return send.apply(this, args);
  };
}`;

describe.skipIf(!temporal)('on Temporal', () => {
  const cluster = useCluster();

  test('an open ask, its deadline and a running step all cross a continue-as-new', async () => {
    const box = cluster.sandbox({
      'w/START.sh': 'echo \'<fork>SLOW</fork><fork input="0">LOOP</fork><goto>ASK</goto>\'',
      'w/ASK.sh': 'echo \'<ask next="JOIN" timeout="9h">Go?</ask>\'',
      'w/SLOW.sh': `echo slow >> ran.log; echo '<print>waiting</print>'\n${waitFor('looped')}echo '<result>s</result>'`,
      'w/LOOP.sh': `sleep 0.2; [ $RAYMOND_INPUT = 11 ] && touch looped && echo '<result>l</result>' ||
        echo "<goto input=\\"$((RAYMOND_INPUT + 1))\\">LOOP</goto>"`,
      'w/JOIN.sh': logged('$RAYMOND_INPUT', '<join>END</join>'),
      'w/END.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
    });
    const asked = await box.ray(['w', '--on-ask=pause', '--ask-grace', '1000']);
    expect(asked.stderr.match(/\[main_slow1] waiting/g)).toHaveLength(1);
    expect(asked.stderr.match(/LOOP\.sh: /g)).toHaveLength(12);
    expect((await answer(box, asked.json, 'yes')).json.map(({ result }) => result)).toEqual(['s', 'l']);
    expect(ran(box)).toEqual(['slow', 'yes']);
    const histories = await cluster.histories(asked.json.run_id);
    expect(histories.length).toBeGreaterThan(2);
  });

  test('an outcome and a snapshot of 3 MB pass by reference', async () => {
    const box = cluster.sandbox({
      'w/START.sh': `text=$(printf %4000s | tr ' ' x); for v in $(seq 50); do all="$all v$v=\\"$text\\""; done
        for n in $(seq 16); do echo "<fork$all>WORK</fork>"; done; echo '<join>END</join>'`,
      'w/WORK.sh': 'echo "<result>$(printf %s "$v50" | wc -c)</result>"',
      'w/END.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
    });
    const done = await box.ray(['w', '--workflow-id', 'wide']);
    expect(done.json.map(({ result }) => Number(result))).toEqual(Array(16).fill(4000));
    expect((await cluster.histories('wide')).length).toBeGreaterThan(1);
  });

  test('a deadline takes its path with no client, from the pinned workflow', async () => {
    const box = cluster.sandbox({
      ...oneAsk('timeout="3s" timeout_next="LATE"'),
      'w/LATE.sh': logged('late', '<result>expired</result>'),
    });
    await box.ray(['w', '--on-ask=pause']);
    rmSync(box.path('w'), { recursive: true });
    await expect.poll(() => ran(box)).toEqual(['start', 'late']);
    expect(readdirSync(join(cluster.folder, 'workflows'))[0]).toMatch(/^[0-9a-f]{64}$/);
  });

  test('a step that the workflow has lost track of is ended before it runs again', async () => {
    const box = cluster.sandbox({
      'w/START.sh': `[ -e pid ] || { echo $$ > pid; echo '<print>begun</print>'; exec sleep 600; }
        echo "<result>$(kill -0 $(cat pid) && echo twice || echo once)</result>"`,
    });
    const client = box.startRay(['w', '--workflow-id', 'lost']);
    await expect.poll(client.stderr).toContain('begun');
    client.child.kill('SIGKILL');
    await cluster.terminate('lost');
    expectResult(await box.ray(['--resume', 'lost']), 'once');
  });

  test('an answer with no id, from a clock that is ahead, does not reach a later ask', async () => {
    const box = cluster.sandbox({
      ...TWO_ASKS,
      'ahead.cjs': `${SLOW}\nconst { now } = Date; Date.now = () => now() + 3_600_000;`,
    });
    const first = await pause(box);
    const env = { NODE_OPTIONS: `--require ${box.path('ahead.cjs')}` };
    const slow = box.startRay(['--resume', first.run_id, '--input', 'slow'], { env });
    await expect.poll(() => box.exists('sending')).toBe(true);
    await answer(box, first, 'quick');
    box.write({ go: '' });
    const { code, json } = await slow.exit;
    expect([code, json]).toMatchObject([
      2,
      { asking: { prompt: 'Second?' }, error: expect.stringMatching(/was sent/) },
    ]);
  });

  test('a run that ends while its status is being read is not called interrupted', async () => {
    const box = cluster.sandbox({
      'w/START.sh': `touch begun\n${waitFor('sending')}echo '<result>done</result>'`,
      'slow.cjs': SLOW,
    });
    const running = box.ray(['w', '--workflow-id', 'ending']);
    await expect.poll(() => box.exists('begun')).toBe(true);
    const status = box.ray(['--status', 'ending', '--json'], { env: { NODE_OPTIONS: '--require ./slow.cjs' } });
    expectResult(await running, 'done');
    const closed = async () => (await cluster.histories('ending')).at(-1).events.at(-1);
    await expect.poll(closed).toMatchObject({ workflowExecutionCompletedEventAttributes: {} });
    box.write({ go: '' });
    expect((await status).json).toMatchObject({ status: 'running', active: true });
  });

  test('the config chooses the cluster, and an empty flag this machine', async () => {
    const box = cluster.sandbox({ ...oneAsk(), '.raymond/config.toml': `[raymond]\ntemporal = "${cluster.address}"` });
    box.env.RAYMOND_TEMPORAL = undefined;
    const { run_id } = await pause(box);
    expectError(await box.ray(['--status', run_id, '--temporal', '']), /no run named .* add --temporal/);
  });

  test('an unknown namespace is an error', async () => {
    const exit = await cluster.sandbox({}).ray(['--list'], { env: { TEMPORAL_NAMESPACE: 'other' } });
    expectError(exit, 'has no namespace other');
  });
});
