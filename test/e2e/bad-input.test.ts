import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { expectError, oneAsk, ran } from '../support/workflows.js';

const OK = { 'w/1_A.sh': 'echo ran > ran.log' };

test.each([
  [[], OK, 'name a workflow'],
  [['nowhere', '--input', '--json'], OK, 'nowhere'],
  [['w/NOPE.sh'], OK, 'NOPE.sh'],
  [['w', '--budjet', '1'], OK, /unknown option.*\n.*--budget/],
  [['w', '--budget', 'lots'], OK, 'amount in USD'],
  [['w', '--on-ask', 'later'], OK, 'pause, reject, prompt'],
  [['w', '--on-ask', 'prompt'], OK, 'needs a terminal'],
  [['w', '--backend', 'gpt'], OK, 'no backend named "gpt"'],
  [['w', '--workflow-id', '../x'], OK, 'cannot be a run id'],
  [['w', '--resume', 'r'], OK, 'one argument too many'],
  [['w', '--ask-id', 'a'], OK, 'Add --resume'],
  [['--resume', 'r', '--ask-id', '', '--input', 'yes'], OK, '--ask-id is empty'],
  [['w', '--input-file', 'gone.txt'], OK, 'cannot read gone.txt'],
  [['w', '--input-file', '/dev/zero'], OK, 'limit of 16 MiB'],
  [['w', '--state-dir', 'w/1_A.sh/x'], OK, 'Check that path'],
  [
    ['w'],
    { ...OK, 'w/workflow.yaml': 'input: {mode: required, label: Vendor}' },
    /requires an input \(Vendor\).*--input/,
  ],
  [['w', '--input', 'x'], { ...OK, 'w/workflow.yaml': 'input: {mode: none}' }, 'takes no input'],
  [['w'], { ...OK, 'w/workflow.yaml': 'name: [' }, /workflow\.yaml:\d/],
  [['w'], { ...OK, '.raymond/config.toml': '[raymond]\nbudget = "plenty"' }, /config\.toml.*budget/],
  [['w'], oneAsk(), /requires human input \(w\/START\.sh\).*--on-ask=pause/],
])('ray %j is refused before a run exists', async (args, files, message) => {
  const box = new Sandbox(files);
  expectError(await box.ray(args), message);
  expect(ran(box)).toEqual([]);
  expect(box.exists(`${box.home}/.local/state/raymond/runs`)).toBe(false);
});

test.each([
  [{ 'w/START.md': '---\nallowed_transitions: [\n---\nHi' }, /START\.md:\d/],
  [{ 'w/START.md': 'Hi' }, /START\.md: .*claude.*[Ii]nstall/],
  [{ 'w/START.sh': 'yes "<goto>START</goto>" | head -n 20001' }, 'limit of 20000 tags'],
  [{ 'w/START.sh': 'yes' }, /START\.sh: .*limit of 16 MiB/],
  [{ 'w/START.sh': `# ${'x'.repeat(1 << 20)}` }, /START\.sh.*1 MiB/],
  [{ 'w/START.sh': 'echo "<goto>A</goto><goto>B</goto>"' }, /START\.sh: .*exactly one/],
  [{ 'w/START.sh': 'echo \'<reset cd="gone">START</reset>\'' }, /START\.sh: cd="gone"/],
  [{ 'w/START.sh': 'echo \'<fork next="START" PATH="x">START</fork>\'' }, /START\.sh: .*PATH/],
  [{ 'w/START.sh': 'echo \'<call-workflow return="START">.</call-workflow>\'' }, 'at most 4 deep'],
  [{ 'w/START.sh': 'yes \'<fork next="START">START</fork>\' | head -n 10000' }, '10000 agents'],
  [
    {
      'w/START.sh': 'echo "<fork>W</fork><join>W</join>"',
      'w/W.sh': 'printf "<result>"; head -c 3000000 /dev/zero; printf "</result>"',
    },
    /W\.sh: the joined results pass the limit of 16 MiB/,
  ],
])('a step that fails says why, and the run is kept (%#)', async (files, message) => {
  const box = new Sandbox(files);
  // Whatever agent CLI the machine has is out of reach.
  const env = 'w/START.md' in files ? { PATH: box.home } : {};
  const exit = await box.ray(['w'], { env });
  expectError(exit, message);
  expect(exit.stderr).toMatch(/ray --resume w-/);
});

test('a run id that is taken starts nothing', async () => {
  const box = new Sandbox({ 'w/1_A.sh': 'echo a >> ran.log' });
  await box.ray(['w', '--workflow-id', 'r']);
  expectError(await box.ray(['w', '--workflow-id', 'r']), 'already exists');
  expect(ran(box)).toEqual(['a']);
});

test('with --json a usage error is an object too', async () => {
  const exit = await new Sandbox().ray(['nowhere', '--json']);
  expect([exit.code, exit.json.status, exit.json.error.code]).toEqual([1, 'failed', 'not_found']);
});
