import { describe, expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { startDaemon } from '../support/daemon.js';
import { startModelServer } from '../support/model-server.js';
import { rayBin, Sandbox } from '../support/sandbox.js';
import { accept, connect, SHIP } from './support.js';

describe.each([
  ['stdio', 'legacy'],
  ['stdio', '2026-07-28'],
  ['http', 'legacy'],
  ['http', '2026-07-28'],
])("the SDK's client over %s, protocol %s", (transport, era) => {
  test('with forms, one call takes a single run through its asks, with rising progress', async () => {
    const forms = [];
    const replies = [{ answer: 'maybe' }, { answer: 'yes' }, { answer: '' }];
    const onForm = (form) => accept(replies[forms.push(form) - 1]);
    const { box, call, history } = await connect({ transport, era, onForm });
    const progress = [];
    const done = await call('ship', { input: 'v2' }, { onprogress: (update) => progress.push(update) });

    expect(done).toMatchObject({ status: 'completed', result: 'because []', isError: false });
    expect(forms.map(({ message }) => message)).toEqual([
      'Ship v2?',
      'The answer must be one of: yes, no.\n\nShip v2?',
      'Why?',
    ]);
    expect(forms[0].requestedSchema.properties.answer.enum).toEqual(['yes', 'no']);
    expect((await box.ray(['--list'])).stdout).toBe(`${done.run_id}\n`);
    expect(await history(done.run_id)).toMatch(/the user of tester.*mcp/);
    // The client adds an update of its own for each form.
    const ours = progress.filter(({ message }) => /^(run |\[main\]|built)/.test(message));
    expect(ours.slice(0, 3).map(({ message }) => message)).toEqual([`run ${done.run_id}`, '[main] 1_ASK.sh', 'built']);
    const counts = ours.map((update) => update.progress);
    expect(counts).toEqual([...new Set(counts)].sort((a, b) => a - b));
  });

  test('without forms, a result says how to answer, and a repeated answer is applied once', async () => {
    const { box, call } = await connect({ transport, era });
    const { run_id, asking, next } = await call('ship', { input: 'v2' });
    expect([asking.prompt, next]).toEqual(['Ship v2?', expect.stringContaining('ray_answer')]);
    const first = { run_id, ask_id: asking.ask_id, answer: 'yes' };
    const second = await call('ray_answer', first);
    expect(await call('ray_answer', first)).toEqual(second);
    expect(await call('ray_answer', { ...first, answer: 'no' })).toMatchObject({ error: { code: 'conflict' } });
    const done = await call('ray_answer', { run_id, ask_id: second.asking.ask_id, answer: 'ready' });
    expect([done.result, box.read('answers')]).toEqual(['because [ready]', 'yes\n']);
  });
});

test.each(['stdio', 'http'])('Claude Code drives a workflow through its asks to the result over %s', async (type) => {
  const model = await startModelServer(({ toolResults }) => {
    if (toolResults.length === 0) return { tool: 'mcp__ray__ship', input: { input: 'v2' } };
    const { run_id, asking, result } = JSON.parse(toolResults.at(-1));
    if (!asking) return `The run said: ${result}`;
    return { tool: 'mcp__ray__ray_answer', input: { run_id, ask_id: asking.ask_id, answer: 'yes' } };
  });
  const box = new Sandbox(SHIP);
  useAgentClis(box, model);
  const ray =
    type === 'stdio'
      ? { command: process.execPath, args: [rayBin, 'mcp'] }
      : { type, url: `${(await startDaemon(box, ['--root', '.'])).url}/mcp` };
  const args = ['-p', '--mcp-config', JSON.stringify({ mcpServers: { ray } }), '--allowedTools', 'mcp__ray'];
  const { stdout } = await box.start('claude', args, { stdin: 'Ship v2.' }).exit;
  expect(stdout).toBe('The run said: because [yes]\n');
  const runId = (await box.ray(['--list'])).stdout.trim();
  expect((await box.ray(['history', runId])).stdout).toMatch(/the model in claude-code.*mcp/);
});

test("/mcp is behind the daemon's access rules, and names what is wrong with a request", async () => {
  const daemon = await startDaemon(new Sandbox(SHIP), ['--root', '.', '--token', 'a-token-that-is-long-enough']);
  const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  daemon.headers.Accept = 'application/json, text/event-stream';
  expect((await daemon.post('/mcp', list)).status).toBe(401);
  daemon.headers.Authorization = 'Bearer a-token-that-is-long-enough';
  expect((await daemon.post('/mcp', list)).status).toBe(200);
  expect((await daemon.post('/mcp', list, { Origin: 'https://example.com' })).status).toBe(403);
  expect((await daemon.post('/mcp', list, { 'Mcp-Session-Id': 'gone' })).status).toBe(404);
  expect(await daemon.post('/mcp', '{')).toMatchObject({ status: 400, body: { error: expect.stringMatching(/JSON/) } });
  for (const body of ['null', '[]', '{}']) expect((await daemon.post('/mcp', body)).status).toBe(400);
});
