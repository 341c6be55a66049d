import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { journalOf } from '../support/files.js';
import { inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { answer, expectError, expectResult, pause } from '../support/workflows.js';

const md = (settings, body) => `---\n${settings}\n---\n${body}`;

async function setUp(files, script) {
  const box = new Sandbox(files);
  const model = await startModelServer(script);
  useAgentClis(box, model);
  return { box, model };
}

test('plan, approve, code, test and review, with no script but npm test', async () => {
  let attempts = 0;
  const { box, model } = await setUp(
    {
      'package.json': JSON.stringify({ scripts: { test: 'cat sum.txt && grep -qx 3 sum.txt' } }),
      'w/1_PLAN.md': md('save_as: plan', 'Plan issue {{vars.issue}}.'),
      'w/2_APPROVE.md': md('ask: {options: [go, drop]}\nnext: {go: 3_CODE, drop: result}', '{{vars.plan}}'),
      'w/3_CODE.md': md('max_visits: 5\non_limit: STUCK', 'Carry out the plan. {{input}}'),
      'w/4_TEST.sh': '# ray: on_error: 3_CODE\nnpm test',
      'w/5_REVIEW.md': md(
        'output_schema: review.json\nswitch: verdict\nnext: {pass: 6_SHIP, default: 3_CODE}',
        'Review.',
      ),
      'w/review.json': JSON.stringify({
        type: 'object',
        properties: { verdict: { enum: ['pass', 'fail'] } },
        required: ['verdict'],
      }),
      'w/6_SHIP.md': 'Ship {{input}}',
      'w/STUCK.md': md('next: result', 'Say why.'),
    },
    ({ prompt, toolResults }) => {
      if (toolResults.length > 0) return 'Done.';
      if (prompt.startsWith('Plan')) return 'Count to three.';
      if (prompt.startsWith('Carry'))
        return { tool: 'Write', input: { file_path: box.path('sum.txt'), content: `${++attempts}\n` } };
      return prompt.startsWith('Review') ? { tool: 'StructuredOutput', input: { verdict: 'pass' } } : 'Shipped.';
    },
  );
  const shown = await pause(box, ['--var', 'issue=42']);
  expect([model.last.prompt, shown.asking.prompt]).toEqual(['Plan issue 42.', 'Count to three.']);
  expectResult(await answer(box, shown, 'go'), 'Shipped.');
  const states = journalOf(box, shown.run_id).flatMap(({ type, state }) => (type === 'step_started' ? state[0] : []));
  expect(states.join('')).toBe('1234343456');
  expect(model.last.userTexts[3]).toMatch(/^Carry out the plan. .*exited with code 1.*stdout:.*\n2$/s);
  expect(model.last.prompt).toBe('Ship {"verdict":"pass"}');
});

test('a reply that matches no branch or schema is sent back with the reasons; conversation: new starts afresh', async () => {
  const { box, model } = await setUp(
    {
      'w/1_PICK.md': md('next: {yes: 2_LIST, no: result}', 'Well?'),
      'w/2_LIST.md': md('conversation: new\noutput_schema: {type: array, items: {type: integer}}', 'List.'),
    },
    inOrder('Perhaps', ' YES\n', '["one"]', 'Here:\n```json\n[1]\n```'),
  );
  expectResult(await box.ray(['w']), '[1]');
  const [, reminder, list, correction] = model.requests;
  expect(reminder.prompt).toMatch(/"Perhaps", which is none of: yes, no/);
  expect(list.userTexts).toEqual([expect.stringMatching(/^List.\n\n.*schema:\n\{"type":"array"/)]);
  expect(correction.prompt).toContain('/0 must be integer');
});

test('tokens are recorded for each step, and their limit holds back the next prompt', async () => {
  const { box } = await setUp({ 'w/1_A.md': 'One.', 'w/2_B.md': 'Two.' }, () => 'ok');
  expectError(
    await box.ray(['w', '--workflow-id', 'r', '--max-tokens', '1000']),
    /2_B.md: not started.*1100 of its 1000 tokens/,
  );
  expect((await box.ray(['history', 'r', '--json'])).json[1].tokens).toEqual({ input: 1000, output: 100 });
  expectResult(await box.ray(['--resume', 'r', '--max-tokens', '2000']), 'ok');
});

test('a text sent in mid-turn reaches Claude Code in that turn, once', async () => {
  const { box, model } = await setUp({ 'w/1_WORK.md': 'Work.', 'w/2_NEXT.md': 'Next.' }, async ({ raw }) => {
    if (raw.includes('Use tabs.')) return 'Understood.';
    await new Promise((resolve) => setTimeout(resolve, 100));
    return { tool: 'Bash', input: { command: 'echo working' } };
  });
  const running = box.ray(['w', '--workflow-id', 'r']);
  await expect.poll(() => model.requests.length).toBeGreaterThan(0);
  await box.ray(['steer', 'r', 'Use tabs.']);
  expectResult(await running, 'Understood.');
  expect([model.last.prompt, model.last.raw.split('Use tabs.').length - 1]).toEqual(['Next.', 1]);
});
