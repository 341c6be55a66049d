import { expect, test } from 'vitest';
import { agentOf, askPath, flow, listen, serving } from './support.js';

const CI = flow('ci', { '1_CI.sh': '# ray: wait: {event: ci}\nprintf %s "$RAYMOND_INPUT" >> payload; echo done' });
const TYPED = flow(
  'typed',
  { '1_A.sh': 'echo a', '2_B.sh': 'echo "$RAYMOND_VAR_ISSUE $RAYMOND_VAR_TONE"' },
  'inputs:\n  issue: {type: integer}\n  tone: {type: string, default: dry}\n',
);

test('a start takes vars and limits, which count for its Idempotency-Key, and a retry or rewind higher limits', async () => {
  const { daemon } = await serving(TYPED);
  expect((await daemon.get('/workflows/typed')).body.inputs.issue).toEqual({ type: 'integer' });
  const post = (fields: object) =>
    daemon.post('/runs', { workflow_id: 'typed', ...fields }, { 'Idempotency-Key': 'k' });
  expect(await post({})).toMatchObject({ status: 400, body: { error: expect.stringContaining('issue is missing') } });
  const [vars, limits] = [{ issue: 42, tone: 'warm' }, { steps: 1 }];
  expect((await post({ vars, limits: { step: 1 } })).status).toBe(400);
  const { run_id } = (await post({ vars, limits, tags: ['ignored'] })).body;
  expect((await post({ vars: { tone: 'warm', issue: 42 }, limits })).body.run_id).toBe(run_id);
  expect((await post({ vars: { issue: 43 }, limits })).status).toBe(409);
  expect((await post({ vars, limits: { steps: 2 } })).status).toBe(409);
  expect(await daemon.until(run_id, 'failed')).toMatchObject({ steps: 1, limits, error: { code: 'step_limit' } });
  await daemon.post(`/runs/${run_id}/retry`, { limits: { steps: 2 } });
  expect((await daemon.until(run_id, 'completed')).result).toBe('42 warm');
  const { body } = await daemon.post(`/runs/${run_id}/rewind`, { to: '2_B', limits: { steps: 9 } });
  expect(await daemon.until(body.run_id, 'completed')).toMatchObject({ result: '42 warm', limits: { steps: 9 } });

  const [, { function: tool }] = (await daemon.get('/schema')).body.tools;
  expect(tool.parameters).toMatchObject({ required: ['issue'], properties: { issue: { type: 'integer' } } });
  expect((await daemon.post('/execute', { tool: 'typed', params: { issue: 7 } })).body).toEqual({ result: '7 dry' });
});

test('a comment comes with an answer, in JSON and in a form', async () => {
  const { daemon } = await serving(
    flow('pick', { '1_PICK.md': '---\nask: {options: [go, drop]}\n---\nGo?', '2_END.sh': 'echo "$RAYMOND_COMMENT"' }),
  );
  const form = new FormData();
  form.set('response', 'go');
  form.set('comment', 'très bien');
  for (const body of [{ response: 'go', comment: 'très bien' }, form]) {
    const runId = await daemon.start('pick');
    expect((await daemon.post(await askPath(daemon, runId), body)).status).toBe(200);
    expect((await daemon.until(runId, 'completed')).result).toBe('très bien');
    expect((await daemon.get(`/runs/${runId}/resolved-inputs`)).body[0].comment).toBe('très bien');
  }
});

test('an event takes any text as it came, once, and is refused for an unknown or finished run', async () => {
  const { daemon, sandbox } = await serving(CI);
  const bodies = [
    ['application/json', `${'['.repeat(200)} no JSON`],
    ['application/x-www-form-urlencoded', 'a=1&b=%20'],
    ['multipart/form-data; boundary=x', '--x--'],
    ['application/xml', '<result>é</result>'],
    ['text/plain', ''],
  ];
  let path = '';
  for (const [type, body] of bodies) {
    sandbox.write({ payload: '' });
    const runId = await daemon.start('ci');
    path = `/runs/${runId}/events/ci`;
    const send = () => daemon.post(path, body, { 'Content-Type': type, 'Idempotency-Key': 'build-1' });
    expect((await send()).status).toBe(200);
    expect((await daemon.until(runId, 'completed')).result).toBe('done');
    expect((await send()).status).toBe(200);
    expect(sandbox.read('payload')).toBe(body);
  }
  expect(await daemon.post(path, 'late')).toMatchObject({
    status: 409,
    body: { error: expect.stringContaining('completed') },
  });
  expect((await daemon.post('/runs/nothing/events/ci')).status).toBe(404);

  path = `/runs/${await daemon.start('ci')}/events`;
  expect((await daemon.post(`${path}/a%20b`)).status).toBe(400);
  expect((await fetch(`${daemon.url}${path}/ci`, { method: 'POST', body: Buffer.from([0xff]) })).status).toBe(400);
  expect((await daemon.post(`${path}/other`, 'x'.repeat(2 ** 24))).status).toBe(200);
  expect((await daemon.post(`${path}/other`, 'x'.repeat(2 ** 24 + 1))).status).toBe(413);
});

test('a run that waits or is paused is not interrupted, and the stream tells of waits, events, steering and pauses', async () => {
  const { daemon: first, start } = await serving(CI);
  const [runId, idle] = [await first.start('ci'), await first.start('ci')];
  for (const id of [runId, idle]) await agentOf(first, id).toMatchObject({ waiting_for: 'event', waiting_event: 'ci' });
  expect((await first.post(`/runs/${runId}/steer`, { text: 'hi', agent_id: 'nobody' })).status).toBe(404);
  expect((await first.post(`/runs/${runId}/steer`, { text: 'Be brief', by: 'ada' })).status).toBe(200);
  expect((await first.post(`/runs/${runId}/pause`)).status).toBe(200);
  await first.post(`/runs/${runId}/events/ci`, 'green', { 'Idempotency-Key': 'b1' });
  await first.stop('SIGINT');

  const daemon = await start('--clean');
  expect((await daemon.get('/problems')).body).toEqual([]);
  expect((await daemon.get(`/runs/${runId}`)).body).toMatchObject({ paused: true, agents: [{ status: 'ready' }] });
  await daemon.post(`/runs/${runId}/retry`);
  expect((await (await listen(daemon, `/runs/${runId}/output`)).ended).slice(2, 9)).toMatchObject([
    { type: 'agent_wait_started', StateName: '1_CI.sh', WaitingFor: 'event', Event: 'ci' },
    { type: 'agent_steered', AgentID: 'main', Text: 'Be brief', By: 'ada' },
    { type: 'run_paused' },
    { type: 'signal_received', Event: 'ci', SignalID: 'b1' },
    { type: 'agent_wait_ended', SignalID: 'b1' },
    { type: 'run_unpaused' },
    { type: 'state_started' },
  ]);
  expect((await daemon.post(`/runs/${runId}/pause`)).status).toBe(409);
});
