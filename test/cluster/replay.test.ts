import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import proto from '@temporalio/proto';
import { bundleWorkflowCode, DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox.js';
import { NODE_PATH } from '../support/temporal.js';

const folder = join(import.meta.dirname, 'histories');

// Users' paused runs have histories like these. If this fails, guard the change with Temporal's `patched()`, and add a
// recording beside the old ones: see record-history.mjs.
test('recorded histories replay, and one that this code would not have made does not', async () => {
  const logger = new DefaultLogger('ERROR', () => {});
  Runtime.install({ logger, telemetryOptions: { logging: { filter: { core: 'ERROR' }, forward: {} } } });
  const workflowBundle = await bundleWorkflowCode({
    workflowsPath: join(repository, 'dist', 'workflow.js'),
    logger,
    webpackConfigHook: (config) => ({
      ...config,
      resolve: { ...config.resolve, modules: [...config.resolve.modules, NODE_PATH] },
    }),
  });
  const lines = readdirSync(folder).flatMap((file) => readFileSync(join(folder, file), 'utf8').trim().split('\n'));
  const histories = [...lines, lines[0]].map((line, n) => ({
    workflowId: `history-${n}`,
    history: proto.temporal.api.history.v1.History.decode(Buffer.from(line, 'base64')),
  }));
  const scheduled = histories.at(-1).history.events.findLast((event) => event.activityTaskScheduledEventAttributes);
  scheduled.activityTaskScheduledEventAttributes.activityType.name = 'somethingElse';
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories)) errors.push(error?.name);
  expect(errors).toEqual([...lines.map(() => undefined), 'DeterminismViolationError']);
});
