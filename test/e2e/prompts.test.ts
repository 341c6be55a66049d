import { describe, expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { COST_PER_CALL, inOrder, type Script, startModelServer, usageLimit } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { expectError, expectResult, pause } from '../support/workflows.js';

/** A model that says whatever follows `SAY ` in its prompt. */
const parrot: Script = ({ prompt }) => prompt.split('SAY ')[1] ?? 'no tag';

async function setUp(files, script: Script = parrot, options = {}) {
  const box = new Sandbox(files);
  const model = await startModelServer(script);
  useAgentClis(box, model, options);
  /** For each request, the first word of each prompt in its history. */
  const histories = () =>
    model.requests.map((request) => request.userTexts.map((text) => text.trim().split(/\s/)[0]).join(' '));
  return { box, model, histories };
}

describe('with Claude Code', () => {
  test('conversations are kept, branched and started anew as the tags say, and each turn costs once', async () => {
    const { box, histories } = await setUp({
      'w/START.md': 'a SAY <goto>B</goto>',
      'w/B.md': 'b SAY <call return="D">C</call>',
      'w/C.md': 'c SAY <result>from c</result>',
      'w/D.md': 'd SAY <function return="F">E</function>',
      'w/E.md': 'e SAY <result></result>',
      'w/F.md': 'f SAY <fork item="x">G</fork><join>H</join>',
      'w/G.md': 'g{{item}} SAY <result></result>',
      'w/H.md': 'h SAY <reset>I</reset>',
      'w/I.md': 'i SAY <result>{{agent_id}} {{input}}</result>',
    });
    const { json } = await box.ray(['w', '--json']);
    expect(histories()).toEqual(['a', 'a b', 'a b c', 'a b d', 'e', 'a b d f', 'gx', 'a b d f h', 'i']);
    expect(json.result).toBe('main {{input}}');
    expect(json.cost_usd).toBeCloseTo(9 * COST_PER_CALL, 6);
  });

  test('a bad output is reminded without the task; the third fails the step, and a resume starts it afresh', async () => {
    const { box, model } = await setUp(
      {
        'w/START.md': '\ufeff---\r\nallowed_transitions: [{tag: goto, target: END}, {tag: result}]\r\n---\r\nthe task',
        'w/END.sh': 'echo "<result>ok</result>"',
      },
      inOrder('nothing', '<goto>OTHER</goto>', '<goto>END</goto><result>x</result>', '<goto>END.sh</goto>'),
    );
    expectError(await box.ray(['w', '--workflow-id', 'r']), /START\.md: 3 replies/);
    expect(model.requests.map(({ prompt }) => prompt.includes('the task'))).toEqual([true, false, false]);
    expect(model.requests[1].prompt).toContain('<goto>END</goto>');
    expectResult(await box.ray(['--resume', 'r']), 'ok');
    expect(model.last.prompt).toContain('the task');
  });

  test('an API error takes no transition, not even an implicit one', async () => {
    const { box, histories } = await setUp(
      {
        'w/START.md': '---\nallowed_transitions: [{tag: goto, target: END, input: "<{{input}}>"}]\n---\ntask',
        'w/END.sh': 'echo "<result>$RAYMOND_INPUT</result>"',
      },
      inOrder({ status: 401 }, 'no tag'),
    );
    expectError(await box.ray(['w', '--workflow-id', 'r', '--input', 'x']), 'START.md');
    expectResult(await box.ray(['--resume', 'r']), '<x>');
    expect(histories()).toEqual(['task', 'task']);
  });

  test("a spent budget is exit 1, and a resume's flags replace the stored ones", async () => {
    const { box, model } = await setUp({
      'w/1_A.md': 'a',
      'w/2_B.md': 'b',
      'w/3_C.md': '---\nmodel: haiku\n---\nc',
      'w/workflow.yaml': 'default_budget: 0.001',
      '.raymond/config.toml': '[raymond]\nbudget = 50\nmodel = "opus"',
    });
    expectError(await box.ray(['w', '--workflow-id', 'r']), /2_B\.md: .*budget is spent.*\nTo go on: .* --budget USD/);
    expectResult(await box.ray(['--resume', 'r', '--budget', '1', '--model', 'sonnet']), 'no tag');
    expect(model.requests.map((request) => request.model.split('-')[1])).toEqual(['opus', 'sonnet', 'haiku']);
  });

  test('a passing fault is retried, and a usage limit is waited out unless --no-wait', async () => {
    const { box, model, histories } = await setUp({ 'w/1_A.md': 'a' }, () => usageLimit(Date.now() + 3_600_000), {
      subscription: true,
    });
    expectError(await box.ray(['w', '--workflow-id', 'r', '--no-wait']), 'limit');
    const waiting = box.startRay(['--resume', 'r', '--wait']);
    await expect.poll(waiting.stderr).toMatch(/Trying again in (1h|59m)/);
    waiting.child.kill('SIGINT');
    expectError(await waiting.exit, 'interrupted');
    model.script = inOrder({ status: 500 }, 'done');
    expectResult(await box.ray(['w']), 'done');
    expect(histories().at(-1)).toBe('a');
  });

  test('after a kill in mid-turn the prompt is in the conversation once', async () => {
    const { box, model, histories } = await setUp(
      { 'w/1_A.md': 'a', 'w/2_B.md': 'b' },
      inOrder('one', { hang: true }, 'two'),
    );
    const { child, exit } = box.startRay(['w', '--workflow-id', 'r']);
    await expect.poll(() => model.requests.length).toBe(2);
    child.kill('SIGKILL');
    await exit;
    expectResult(await box.ray(['--resume', 'r']), 'two');
    expect(histories()).toEqual(['a', 'a b', 'a b']);
  });

  test('an answer reaches the model as text, at any size', async () => {
    const files = { 'w/1_A.sh': 'echo "<ask>?</ask>"', 'w/2_B.md': '{{input}}', 'secrets.txt': 'the-secret' };
    const { box, model } = await setUp(files, () => 'ok');
    for (const text of ['/clear', `see @secrets.txt {{agent_id}} $& ${'x'.repeat(300_000)}`]) {
      const resume = ['--resume', (await pause(box)).run_id, '--input-file', '-'];
      expectResult(await box.ray(resume, { stdin: text }), 'ok');
      expect(model.last.prompt.trim() === text).toBe(true);
      expect(model.last.raw.includes('the-secret')).toBe(false);
    }
  });

  test('--continue-session branches the latest conversation, and --no-debug keeps no transcript', async () => {
    const { box, histories } = await setUp({ 'w/1_A.md': '{{input}}' });
    await box.ray(['w', '--input', 'first', '--workflow-id', 'a', '--state-dir', 's']);
    await box.ray([
      'w',
      '--input',
      'second',
      '--workflow-id',
      'b',
      '--state-dir',
      's',
      '--continue-session',
      '--no-debug',
    ]);
    expect(histories()).toEqual(['first', 'first second']);
    expect(['a', 'b'].map((id) => box.exists(`s/runs/${id}/transcripts/1.log`))).toEqual([true, false]);
  });
});

test('a change of backend says that a new conversation starts, and a missing cost is said once', async () => {
  const command = '---\nbackend: {name: command, options: {command: [cat]}}\n---\n';
  const { box, histories } = await setUp({
    'w/1_A.md': 'a',
    'w/2_B.md': `${command}b`,
    'w/3_C.md': `${command}c`,
    'w/4_D.md': '---\nbackend: codex\n---\nd {{input}}',
  });
  const { stderr, code } = await box.ray(['w', '--model', 'haiku']);
  expect(code, stderr).toBe(0);
  expect(histories()).toEqual(['a', 'd']);
  expect(stderr).toContain('from claude to command, so a new conversation starts');
  expect(stderr.match(/command backend reports no cost/g)).toHaveLength(1);
});
