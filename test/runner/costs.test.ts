import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { COST_PER_CALL, inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';

test("a cancelled turn's reported cost is in the run's total and in its history", async () => {
  const model = await startModelServer(inOrder({ tool: 'bash', input: { command: 'true' } }, { hang: true }));
  const box = new Sandbox({ 'w/START.md': 'Work.' });
  useAgentClis(box, model);
  const { exit } = box.startRay(['w', '--backend', 'pi', '--workflow-id', 'r', '--json']);
  await expect.poll(() => model.requests).toHaveLength(2);
  await box.ray(['cancel', 'r']);
  const cost_usd = expect.closeTo(COST_PER_CALL, 8);
  expect((await exit).json).toMatchObject({ status: 'cancelled', cost_usd });
  expect((await box.ray(['history', 'r', '--json'])).json).toMatchObject([
    { outcome: 'started' },
    { outcome: 'interrupted', cost_usd },
    { outcome: 'cancelled' },
  ]);
});
