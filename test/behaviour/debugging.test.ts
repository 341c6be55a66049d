import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { expectError, expectResult } from '../support/workflows.js';
import { onBothEngines, uniqueId } from './engines.js';

const md = (settings, body) => `---\n${settings}\n---\n${body}`;
const SECRET = 'hunter2-hunter2';

onBothEngines((engine) => {
  test('show gives every try of a step; try --from repeats one with its values and conversation, and stores nothing', async () => {
    const box = new Sandbox({
      'w/workflow.yaml': 'secrets: [DB_URL]\n',
      'w/1_FETCH.sh': `# ray: {retries: 1, retry_delay: 1ms, save_as: url}
echo "fetching $DB_URL" >&2; [ -e tried ] || { touch tried; exit 5; }
echo old > "$RAYMOND_TASK_FOLDER/notes"; echo "$DB_URL"`,
      'w/2_PLAN.md': 'Plan.',
      'w/3_JUDGE.md': md('next: {pass: 4_END, fail: 2_PLAN}', 'Judge {{input}} at {{vars.url}}'),
      'w/4_END.sh': 'cat "$RAYMOND_TASK_FOLDER/notes"; echo new >> "$RAYMOND_TASK_FOLDER/notes"',
    });
    const model = await startModelServer(({ prompt, toolResults }) => {
      if (prompt.startsWith('Plan')) return 'the plan';
      if (prompt.startsWith('Be harsh')) return 'fail';
      if (!prompt.startsWith('Judge')) return 'pass';
      return toolResults.length > 0 ? 'Perhaps' : { tool: 'Bash', input: { command: 'echo looking' } };
    });
    useAgentClis(box, model);
    box.env.DB_URL = SECRET;
    await engine.isolate(box);
    const id = uniqueId();
    expectResult(await box.ray(['w', '--workflow-id', id, '--input', 'first']), 'old');

    const script = (await box.ray(['show', id, '1', '--json'])).json;
    expect(script).toMatchObject({
      input: 'first',
      stderr: 'fetching [DB_URL]\nfetching [DB_URL]\n',
      tries: [{ error: { code: 'script_failed' } }, { output: '[DB_URL]\n', saved: { url: '[DB_URL]' } }],
    });
    expect((await box.ray(['show', id, '3_JUDGE', '--json'])).json).toMatchObject({
      step_id: `${id}.3`,
      values: { url: '[DB_URL]' },
      tokens: { input: 3000, output: 300 },
      tries: [
        {
          prompt: 'Judge the plan at [DB_URL]',
          notes: expect.arrayContaining([{ kind: 'tool', tool: 'Bash', text: 'echo looking' }]),
          output: 'Perhaps',
        },
        { prompt: model.last.prompt, output: 'pass', transition: { tag: 'goto', target: '4_END.sh' } },
      ],
    });
    expect((await box.ray(['show', id])).stdout).toMatch(
      /^\S+\.4: 4_END.sh.*Input:\n {2}pass.*Output:\n {2}old\n\nNext: result\n$/s,
    );

    const folder = engine.runFolder(box, id);
    const stored = () => [readdirSync(dirname(folder)), readFileSync(join(folder, 'journal.jsonl'), 'utf8')];
    const before = stored();
    box.write({ 'w/3_JUDGE.md': md('next: {pass: 4_END, fail: 2_PLAN}', 'Be harsh on {{input}} at {{vars.url}}') });
    const tried = await box.ray(['try', 'w/3_JUDGE', '--from', id, '3']);
    expect(tried.stdout, tried.stderr).toContain('Next: goto 2_PLAN.md');
    expect(model.last.userTexts).toEqual(['Plan.', expect.stringMatching(/^Be harsh on the plan at \[DB_URL\]/)]);
    const { task_folder } = (await box.ray(['try', 'w/4_END', '--from', id, '--json'])).json;
    expect(box.read(join(task_folder, 'notes'))).toBe('old\nnew\nnew\n');
    expect(box.read(`.raymond/tasks/${id}/main/notes`)).toBe('old\nnew\n');
    expect(stored()).toEqual(before);
    expectError(await box.ray(['show', id, '9']), 'has no step "9"');
  });
});

test('try says where a failure would go without waiting or retrying, and a dry run sends nothing', async () => {
  const box = new Sandbox({
    'w/workflow.yaml': 'inputs: {issue: {type: integer}}\nbackend: {name: command, options: {command: [tee, sent]}}\n',
    'w/1_CODE.md': 'Issue {{vars.issue}} got {{vars.review.verdict}}: {{input}}',
    'w/2_TEST.sh': '# ray: {wait: 1h, retries: 3, on_error: 1_CODE}\necho try >> ran.log; echo broken >&2; exit 7',
    'w/3_ASK.md': md('ask: true\nnext: {go: 1_CODE, drop: result}', 'Ship {{vars.issue}}?'),
  });
  const tryState = (state, ...args) => box.ray(['try', `w/${state}`, '--var', 'issue=42', ...args]);
  expectResult(
    await tryState('1_CODE', '--var', 'review={"verdict":"fail"}', '--input', 'fix it', '--dry-run'),
    'Issue 42 got fail: fix it',
  );
  expectError(await tryState('2_TEST', '--dry-run'), 'is a script');
  expect(await tryState('2_TEST', '--json')).toMatchObject({
    code: 1,
    json: { retries: 3, stderr: 'broken\n', tries: [{ transition: { tag: 'on_error', target: '1_CODE.md' } }] },
  });
  expect((await tryState('3_ASK')).stdout).toMatch(
    /Ship 42\?\n\nNext: ask, then 1_CODE.md for "go", result for "drop"\n$/,
  );
  expect([box.read('ran.log'), box.exists('sent')]).toEqual(['try\n', false]);
  expect(readdirSync(box.path('.raymond/tasks'))).toEqual(['.gitignore']);
  expect((await box.ray(['--list', '--json'])).json).toEqual([]);
});

test('--status gives a wait, the limits and a pause in words', async () => {
  const box = new Sandbox({ 'w/1_A.sh': '# ray: wait: {event: ci}\necho done' });
  await box.ray(['w', '--workflow-id', 'r', '--max-steps', '5', '--max-tokens', '900', '--detach']);
  const status = async () => (await box.ray(['--status', 'r'])).stdout;
  await expect
    .poll(status)
    .toMatch(/Status +waiting\n.*Steps +1 of 5\n.*Tokens +0 of 900\n.*at 1_A.sh, for the event ci\n/s);
  await box.ray(['pause', 'r']);
  expect(await status()).toMatch(/Status +paused; go on with: ray --resume r\n/);
});

test.each(['show', 'try'])('a workflow folder named %s still runs by its name', async (name) => {
  expectResult(await new Sandbox({ [`${name}/1_A.sh`]: 'echo "$RAYMOND_INPUT"' }).ray([name, '--input', 'hi']), 'hi');
});
