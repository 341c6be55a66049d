import { expect, test } from 'vitest';
import { DaemonEvent } from '../../src/server/api/events.js';
import { EventLog } from '../../src/server/events/log.js';
import { useAgentClis } from '../support/agent-clis.js';
import { startDaemon } from '../support/daemon.js';
import { COST_PER_CALL, inOrder, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { asking, askPath, flow, listen, serving } from './support.js';

const LONG = 'q'.repeat(100_000);
const FORKING = flow('fork', {
  '1_FORK.sh': `echo '<print>hello</print><fork next="2_ASK">WORK</fork>'`,
  'WORK.sh': 'echo "<result>worked</result>"',
  '2_ASK.sh': `echo '<ask timeout="1h">${LONG}</ask>'`,
  '3_END.sh': 'echo "<result>done</result>"',
});

test("streams a run's events to its end, and picks up exactly after any of them", async () => {
  const { daemon, start } = await serving(FORKING);
  const runId = await daemon.start('fork');
  const live = await listen(daemon, `/runs/${runId}/output`);
  await daemon.post(await askPath(daemon, runId), { response: 'yes' });
  const events = await live.ended;
  for (const { id, ...event } of events) expect(DaemonEvent.parse(event)).toEqual(event);
  const expected = [
    { type: 'workflow_started', WorkflowID: runId },
    { type: 'state_started', AgentID: 'main', StateName: '1_FORK.sh', StateType: 'script' },
    { type: 'print_output', Content: 'hello' },
    { type: 'state_completed', StateName: '1_FORK.sh', CostUSD: 0 },
    { type: 'transition_occurred', FromState: '1_FORK.sh', ToState: '2_ASK.sh' },
    { type: 'agent_spawned', ParentAgentID: 'main', InitialState: 'WORK.sh' },
    { type: 'agent_terminated', ResultPayload: 'worked' },
    { type: 'agent_ask_started', Prompt: LONG, NextState: '3_END.sh', Timeout: '1h' },
    { type: 'agent_ask_resumed', AgentID: 'main' },
  ];
  expect(events).toEqual(expect.arrayContaining(expected.map((event) => expect.objectContaining(event))));
  expect(events.at(-1).type).toBe('workflow_completed');

  await daemon.stop();
  const next = await start();
  for (const [index, { id }] of events.entries()) {
    const rest = await listen(next, `/runs/${runId}/output`, id);
    expect([rest.status, await rest.ended]).toEqual([index === events.length - 1 ? 204 : 200, events.slice(index + 1)]);
  }
  expect((await listen(next, '/runs/nothing/output')).status).toBe(404);
  expect((await listen(next, `/runs/${runId}/output`, 'x')).status).toBe(400);
});

test("reports a real agent's words, cost and conversation, and goes on past a spent budget when it is raised", async () => {
  const sandbox = new Sandbox(flow('paid', { '1_THINK.md': 'Think.', '2_END.md': 'End.' }));
  useAgentClis(sandbox, await startModelServer(inOrder('Thought.', '<result>done</result>')));
  const daemon = await startDaemon(sandbox, ['--root', 'flows']);
  const runId = await daemon.start('paid', { budget: COST_PER_CALL / 2 });
  const cost = expect.closeTo(COST_PER_CALL, 6);
  const events = await (await listen(daemon, `/runs/${runId}/output`)).ended;
  expect(events).toMatchObject([
    { type: 'workflow_started' },
    { type: 'state_started', StateType: 'markdown' },
    { type: 'progress_message', Message: 'Thought.' },
    { type: 'state_completed', CostUSD: cost, TotalCostUSD: cost, SessionID: expect.stringMatching(/.{36}/) },
    { type: 'transition_occurred', ToState: '2_END.md' },
    { type: 'workflow_failed', ErrorType: 'budget_spent' },
  ]);
  await daemon.post(`/runs/${runId}/retry`, { budget: 5 });
  const rest = await (await listen(daemon, `/runs/${runId}/output`, events.at(-1).id)).ended;
  expect(rest.at(-1)).toMatchObject({ type: 'workflow_completed', TotalCostUSD: expect.closeTo(2 * COST_PER_CALL, 6) });
});

test('ends the stream of a failed or cancelled run with a terminal event', async () => {
  const { daemon } = await serving({ ...asking('ask'), ...flow('fail', { '1_END.sh': 'exit 3' }) });
  expect((await daemon.get('/events?types=workflow_faild')).status).toBe(400);
  const failed = await listen(daemon, `/runs/${await daemon.start('fail')}/output`);
  expect((await failed.ended).slice(-2)).toMatchObject([
    { type: 'error_occurred', CurrentState: '1_END.sh', IsRetryable: false },
    { type: 'workflow_failed' },
  ]);
  const runId = await daemon.start('ask');
  const cancelled = await listen(daemon, `/runs/${runId}/output`);
  await daemon.post(`/runs/${runId}/cancel`);
  expect((await cancelled.ended).at(-1).type).toBe('workflow_cancelled');
});

test("streams every run on /events, the command line's too, and picks up exactly", async () => {
  const { daemon, sandbox, start } = await serving(FORKING);
  const all = await listen(daemon, '/events');
  const changes = await listen(daemon, '/events?types=run_changed,run_removed');
  const { json } = await sandbox.ray(['flows/fork', '--on-ask=pause']);
  await daemon.post(await askPath(daemon, json.run_id), { response: 'yes' });
  const own = await (await listen(daemon, `/runs/${json.run_id}/output`)).ended;
  await expect.poll(() => all.events.at(-1)).toMatchObject({ type: 'run_changed', Status: 'completed' });
  const bare = (events: typeof own) =>
    events.filter(({ type }) => type !== 'run_changed').map(({ id, ...event }) => event);
  expect(bare(all.events)).toEqual(bare(own));

  const rest = await listen(daemon, '/events', all.events[3].id);
  await expect.poll(async () => (await daemon.send('DELETE', `/runs/${json.run_id}`)).status).toBe(204);
  await daemon.stop();
  expect(await rest.ended).toEqual((await all.ended).slice(4));
  expect(await changes.ended).toEqual(all.events.filter(({ type }) => type.startsWith('run_')));
  expect(changes.types().at(-1)).toBe('run_removed');
  const stale = await listen(await start(), '/events?types=run_changed', all.events[3].id);
  await expect.poll(stale.types).toEqual(['stream_reset']);
});

test('holds nothing for a stalled reader, and tells it what it missed', async () => {
  const log = new EventLog();
  const add = (Content: string) => log.add({ type: 'print_output', Timestamp: '', RunID: 'r', AgentID: 'a', Content });
  const reader = log.after(log.lastId, new AbortController().signal);
  add('first');
  expect((await reader.next()).value.event.Content).toBe('first');
  for (let count = 0; count < 2000; count++) add('x'.repeat(8192));
  expect((await reader.next()).value.event.type).toBe('stream_reset');
  add('next');
  expect((await reader.next()).value.event.Content).toBe('next');
});

test('a reader of a failed run is told to stop, though its journal ends in an entry that makes no event', async () => {
  const { sandbox, daemon } = await serving(asking('bad', '', { '2_END.sh': 'exit 3' }));
  const { json } = await sandbox.ray(['flows/bad', '--on-ask=pause']);
  await sandbox.ray(['--resume', json.run_id, '--input', 'yes']);
  // The repeat applies nothing, but hands the run to the daemon.
  await daemon.post(`/runs/${json.run_id}/asks/${json.asking.ask_id}`, { response: 'yes' });
  const output = `/runs/${json.run_id}/output`;
  const [, lastId = ''] = /"workflow_failed".*\n\nid: (\d+)\n\n$/.exec((await daemon.get(output)).body) ?? [];
  expect((await daemon.get(output, { 'Last-Event-ID': lastId })).status).toBe(204);
});
