import { expect, test } from 'vitest';
import { Ray } from '../../src/runner/ray.js';
import { Sandbox } from '../support/sandbox.js';

test.each([
  [{ workflow: 'needs' }, /requires an input/],
  [{ workflow: 'asks', settings: { onAsk: 'reject' } }, /requires human input/],
  [{ workflow: 'asks', settings: { backend: 'nope' } }, /no backend named "nope"/],
])("the library's refusal of %j names no flag", async (options, cause) => {
  const box = new Sandbox({
    'needs/workflow.yaml': 'input: { mode: required }',
    'needs/START.sh': '',
    'asks/START.sh': `echo '<ask next="START">Go?</ask>'`,
  });
  const ray = new Ray({ stateDir: box.path('state') });
  const { message } = await ray.plan({ ...options, cwd: box.project }).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).not.toMatch(/\s--\w|^--/);
});
