import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox.js';
import { NODE_PATH } from './rig.js';

const folder = join(import.meta.dirname, 'histories');

// Users' paused runs have histories like these. If this fails, guard the change with Temporal's `patched()`, and add a
// recording beside the old ones: see protocol.test.ts.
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
  const altered = lines[0].replace('"name":"startStep"', '"name":"somethingElse"');
  const histories = [...lines, altered].map((line, n) => ({ workflowId: `history-${n}`, history: JSON.parse(line) }));
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories)) errors.push(error?.name);
  expect(errors).toEqual([...lines.map(() => undefined), 'DeterminismViolationError']);
});
