import { expect, test } from 'vitest';
import { inOrder } from '../support/model-server.js';
import { rig, shellCall } from './rig.js';

const REFUSE = 'echo not on a Friday >&2; exit 2';
const HALT = `echo '{"continue": false, "stopReason": "not on a Friday"}'`;
const ONCE = '[ -e seen ] && exit 0; touch seen; echo go on >&2; exit 2';
const HOOK_FILES = { claude: '.claude/settings.json', codex: '../home/.codex/hooks.json' };
const allowedTools = ['Bash'];
/** Codex runs a hook only after a person has reviewed it. These are the test's own. */
const withHooks = (name: string) => ({
  options: { args: name === 'codex' ? ['--dangerously-bypass-hook-trust'] : [] },
});

function hook(name: string, event: string, command: string) {
  return { [HOOK_FILES[name]]: JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } }) };
}

test.each([REFUSE, HALT])('a prompt that the hook `%s` blocks fails with its reason', async (command) => {
  const { sandbox, model, fail } = await rig('claude');
  sandbox.write(hook('claude', 'UserPromptSubmit', command));
  expect(await fail('one')).toMatchObject({
    kind: 'permanent',
    message: expect.stringContaining('blocked the prompt: not on a Friday.'),
  });
  expect(model.requests).toEqual([]);
});

test("a prompt that pi's extension takes for itself fails with what the extension said", async () => {
  const { sandbox, fail } = await rig('pi', undefined, { unbundled: true });
  const handler = `() => { console.error('not on a Friday'); return { action: 'handled' }; }`;
  sandbox.write({ '.pi/extensions/block.js': `export default (pi) => pi.on('input', ${handler});` });
  expect(await fail('one')).toMatchObject({ kind: 'permanent', message: expect.stringContaining('not on a Friday') });
});

test("a prompt that Codex's hook blocks is not taken for an empty reply", async () => {
  const { sandbox, model, succeed, fail } = await rig('codex', () => '');
  const { checkpoint } = await succeed('one');
  sandbox.write(hook('codex', 'UserPromptSubmit', REFUSE));
  for (const from of [undefined, checkpoint]) {
    const fault = await fail('two', { from, ...withHooks('codex') });
    expect(fault).toMatchObject({ kind: 'permanent', message: expect.stringContaining('blocked the prompt') });
  }
  expect(model.requests).toHaveLength(1);
});

test('a turn that a hook stops at a tool call is no reply', async () => {
  const { sandbox, fail } = await rig('claude', () => ({ text: 'looking', ...shellCall('claude', 'true') }));
  sandbox.write(hook('claude', 'PostToolUse', HALT));
  expect(await fail('one', { allowedTools })).toMatchObject({
    kind: 'permanent',
    message: expect.stringMatching('hook'),
  });
});

test.each(['claude', 'codex'])('the message before a Stop hook makes %s go on is kept', async (name) => {
  const { sandbox, succeed } = await rig(name, inOrder('<goto>A</goto>', 'Checked.'));
  sandbox.write(hook(name, 'Stop', ONCE));
  expect((await succeed('one', withHooks(name))).messages).toEqual(['<goto>A</goto>', 'Checked.']);
});

test('the message before a background task makes Claude Code go on is kept', async () => {
  const input = { command: 'until [ -e replied ]; do sleep 0.1; done', run_in_background: true };
  const { sandbox, succeed } = await rig('claude', inOrder({ tool: 'Bash', input }, '<goto>A</goto>', 'It ended.'));
  const env = { ...sandbox.env, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '0' };
  const onOutput = (line: string) => line.includes('"type":"result"') && sandbox.write({ replied: '' });
  expect((await succeed('one', { allowedTools, env, onOutput })).messages).toEqual(['<goto>A</goto>', 'It ended.']);
});

test('a message that is cut at the output limit and continued is one message', async () => {
  const cut = (text: string, thinking?: string) => ({ text, thinking, cutOff: true });
  const look = { text: 'looking', ...shellCall('claude', 'true') };
  const { succeed } = await rig('claude', inOrder(look, cut('', 'hm'), cut('one <go'), cut('to>A', 'hm'), '</goto>'));
  expect((await succeed('one', { allowedTools })).messages).toEqual(['looking', 'one <goto>A</goto>']);
});

test('a message that is continued after its stream broke is one message', async () => {
  const { sandbox, succeed } = await rig('claude', inOrder({ text: 'one <go', broken: true }, 'to>A</goto>'));
  delete sandbox.env.CLAUDE_CODE_MAX_RETRIES;
  expect((await succeed('one')).messages).toEqual(['one <goto>A</goto>']);
});

test("a sub-agent's words and a compaction's summary are not messages", async () => {
  const delegate = { tool: 'Agent', input: { description: 'd', prompt: 'part', subagent_type: 'general-purpose' } };
  const look = shellCall('claude', 'true');
  const full = { text: 'second', inputTokens: 990_000, ...look };
  const replies = [{ text: 'first', ...delegate }, { text: 'mine', ...look }, 'mine too', full];
  const { model, succeed } = await rig('claude', inOrder(...replies, '<summary>in short</summary>', 'third'));
  const options = { args: ['--forward-subagent-text'] };
  const { messages, checkpoint: from } = await succeed('one', { allowedTools, options });
  expect(messages).toEqual(['first', 'second', 'third']);
  await succeed('two', { from });
  expect(model.last.raw).toContain('in short');
});

test("Codex's compaction summary is not a message", async () => {
  const full = { text: 'first', inputTokens: 990_000, ...shellCall('codex', 'true') };
  const { succeed } = await rig('codex', inOrder(full, 'in short', 'second'));
  expect((await succeed('one', { skipPermissions: true })).messages).toEqual(['first', 'second']);
});

test("Codex's signs of work stay out of the message of a timeout or a crash", async () => {
  const { model, fail } = await rig('codex', () => ({ hang: true }));
  expect((await fail('one', { idleMs: 1000 })).kind).toBe('timeout');
  model.script = () => shellCall('codex', 'kill -9 $PPID');
  const { message } = await fail('one', { idleMs: 60_000, skipPermissions: true });
  expect(message).toMatch(/^Codex (was killed|exited)/);
  expect(message).not.toContain('app-server');
});

test("a read-only folder inside the agent's directory can be read and not changed", async () => {
  const { sandbox, model, succeed } = await rig('claude');
  const old = 'old (1), kept';
  sandbox.write({ [`${old}/note`]: 'as it was' });
  const file_path = sandbox.path(`${old}/note`);
  const write = (file: string) => ({ tool: 'Write', input: { file_path: sandbox.path(file), content: 'x' } });
  model.script = inOrder(
    { tool: 'Read', input: { file_path } },
    { tool: 'Edit', input: { file_path, old_string: 'was', new_string: 'is' } },
    write(`${old}/new`),
    shellCall('claude', `touch '${old}/touched'`),
    write('free'),
    'done',
  );
  await succeed('one', { readOnlyFolders: [sandbox.path(old), sandbox.project] });
  expect(model.last.toolResults[0]).toContain('as it was');
  expect(sandbox.read(`${old}/note`)).toBe('as it was');
  expect([`${old}/new`, `${old}/touched`, 'free'].map((file) => sandbox.exists(file))).toEqual([false, false, true]);
});
