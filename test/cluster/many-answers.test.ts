import { afterAll, describe, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.js';
import { Cluster, temporal } from './rig.js';

const COUNT = 14;

/** Preloaded into a client, it drops the SDK's own 40 s of retries, and says when an update is turned away. */
const WATCH = `const { prototype } = require('@temporalio/client').WorkflowClient;
const retry = require('@temporalio/client/lib/grpc-retry'), usual = retry.defaultGrpcRetryOptions;
retry.defaultGrpcRetryOptions = () => usual({ maxAttempts: 1 });
const send = prototype.executeUpdateWithStart;
prototype.executeUpdateWithStart = function (...args) {
  return send.apply(this, args).catch((error) => { console.error('turned away'); throw error; });
};`;

describe.skipIf(!temporal)('on Temporal', () => {
  const cluster = new Cluster();
  afterAll(() => cluster.stop());

  test('more answers at once than the server lets be in flight are all taken', async () => {
    const worker = await cluster.worker('a');
    const box = cluster.sandbox({
      'w/START.sh': `echo '${'<fork>ASK</fork>'.repeat(COUNT)}<join>END</join>'`,
      'watch.cjs': WATCH,
      'w/ASK.sh': 'echo \'<ask next="END">Go?</ask>\'',
      'w/END.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
    });
    await box.ray(['w', '--on-ask=pause', '--workflow-id', 'many', '--ask-grace', '1000']);
    const ids = (await box.ray(['asks', '--json'])).json.map(({ ask_id }) => ask_id);
    expect(ids).toHaveLength(COUNT);
    box.env.NODE_OPTIONS = `--require ${box.path('watch.cjs')}`;
    const daemon = await startDaemon(box, []);
    await expect.poll(async () => JSON.stringify((await daemon.get('/asks')).body)).toContain(ids.at(-1));
    worker.child.kill('SIGSTOP');
    const replies = Promise.all(ids.map((id) => daemon.post(`/runs/many/asks/${id}`, { response: id })));
    await expect.poll(daemon.process.stderr).toContain('turned away');
    worker.child.kill('SIGCONT');
    expect((await replies).filter(({ status }) => status !== 200).map(({ body }) => body)).toEqual([]);
    const { result } = await daemon.until('many', 'completed');
    expect(
      JSON.parse(result)
        .map((each) => each.result)
        .sort(),
    ).toEqual(ids.sort());
  });
});
