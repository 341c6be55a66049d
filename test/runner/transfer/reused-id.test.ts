import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.js';

test('a workflow id that is used again after gc gets new step ids', async () => {
  const box = new Sandbox({ 'w/1_PAY.sh': 'echo "$RAYMOND_STEP_ID"' });
  const ids = [];
  for (let round = 0; round < 3; round++) {
    ids.push((await box.ray(['w', '--workflow-id', 'order'])).stdout.trim());
    await box.ray(['gc']);
  }
  expect(ids[0]).toBe('order.1');
  expect(new Set(ids).size).toBe(3);
});
