import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult } from '../support/workflows.js';

test('secrets: names further variables, a choice keeps its real value, and a lost secret fails the step that needs it', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': 'secrets: [DB_URL, PIN]\nenvironment:\n  AUTH: "Bearer ${MY_KEY}"\n  PLAIN: "${OTHER}"\n',
    'w/1_ASK.sh': 'echo "<ask options=\\"$DB_URL,none\\">$AUTH $MY_KEY $PLAIN $PIN</ask>"',
    'w/2_END.sh': 'echo "$RAYMOND_INPUT"',
  });
  const env = { DB_URL: 'db://user:pw@host', MY_KEY: 'k-12345678', OTHER: 'no secret here', PIN: '1234' };
  const exit = await box.ray(['w', '--on-ask=pause'], { env });
  expect(exit.json.asking).toMatchObject({
    prompt: '[AUTH] [MY_KEY] no secret here 1234',
    options: ['[DB_URL]', 'none'],
  });
  expect(exit.stderr).toContain('PIN has under 8 characters');
  expectError(await answer(box, exit.json, '[db_url]'), /holds the secret DB_URL.*Set the variable/);
  expectResult(await box.ray(['--resume', exit.json.run_id], { env }), env.DB_URL);

  box.write({ 'w/workflow.yaml': 'secrets: [PW]\nenvironment:\n  PW: written-down\n' });
  expectError(await box.ray(['w']), /workflow.yaml:3: PW is listed under secrets/);
});
