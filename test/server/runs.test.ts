import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { localUser } from '../../src/runner/answers/answer.js';
import { Ask, ResolvedInput } from '../../src/server/api/asks.js';
import { HistoryItem } from '../../src/server/api/history.js';
import { Run } from '../../src/server/api/runs.js';
import { asking, askPath, flow, linesOf, serving } from './support.js';

const runIds = (items: { run_id: string }[]) => items.map((item) => item.run_id);

test('takes a run through its ask, applying one of many answers once', async () => {
  const { daemon, sandbox } = await serving(asking('ask', 'options="yes,no" timeout="40d"'));
  const runId = await daemon.start('ask', { budget: '2.5' });
  const ask = await daemon.ask(runId);
  expect(Ask.parse(ask)).toEqual(ask);
  expect(ask).toMatchObject({ workflow_id: 'ask', options: ['yes', 'no'], timeout_at: expect.any(String) });
  const path = await askPath(daemon, runId);
  for (const body of [undefined, {}, '{', '[]', { response: 1 }, { response: 'maybe' }]) {
    expect(await daemon.post(path, body)).toMatchObject({ status: 400, body: { error: expect.any(String) } });
  }
  expect((await daemon.post(`${path}0`, { response: 'yes' })).status).toBe(404);
  expect((await daemon.send('DELETE', `/runs/${runId}`)).status).toBe(409);

  const send = () => daemon.post(path, { response: 'yes', by: 'ops' }, { 'X-Ray-Client': 'web' });
  for (const reply of await Promise.all([send(), send(), send()])) {
    expect(reply).toMatchObject({ status: 200, body: { run_id: runId, ask_id: ask.ask_id, status: 'resumed' } });
  }
  expect((await daemon.post(path, { response: 'no' })).status).toBe(409);
  const run = await daemon.until(runId, 'completed');
  expect(Run.parse(run)).toEqual(run);
  expect(run).toMatchObject({ result: 'got yes', budget_usd: 2.5, origin: 'daemon' });
  expect(linesOf(sandbox, 'answers.txt')).toEqual([`${runId} yes`]);
  expect(z.array(ResolvedInput).parse((await daemon.get(`/runs/${runId}/resolved-inputs`)).body)).toMatchObject([
    { prompt: 'Go on?', next_state: '2_END.sh', response_text: 'yes', by: 'ops', via: 'web' },
  ]);
  const { body: history } = await daemon.get(`/runs/${runId}/history`);
  expect(z.array(HistoryItem).parse(history)).toEqual(history);
  expect((await daemon.post(`/runs/${runId}/cancel`)).status).toBe(409);
  await expect.poll(async () => (await daemon.send('DELETE', `/runs/${runId}`)).status).toBe(204);
  expect((await daemon.get(`/runs/${runId}`)).status).toBe(404);
  expect((await daemon.get('/runs')).body).toEqual([]);
});

test('shares its asks with the command line, both ways', async () => {
  const { daemon, sandbox } = await serving(asking('ask'));
  const { json } = await sandbox.ray(['flows/ask', '--on-ask=pause']);
  await expect.poll(async () => (await daemon.get('/asks')).body).toMatchObject([{ ask_id: json.asking.ask_id }]);
  await daemon.post(await askPath(daemon, json.run_id), { response: '' });
  await daemon.until(json.run_id, 'completed');
  expect((await daemon.get(`/runs/${json.run_id}/resolved-inputs`)).body).toMatchObject([
    { response_text: '', by: localUser(), via: 'http' },
  ]);

  const runId = await daemon.start('ask');
  const { ask_id } = await daemon.ask(runId);
  expect(await sandbox.ray(['--resume', runId, '--ask-id', ask_id, '--input', 'two'])).toMatchObject({
    code: 0,
    stdout: 'got two\n',
  });
  await expect.poll(async () => (await daemon.get('/asks')).headers.get('X-Total-Count')).toBe('0');
  expect((await sandbox.ray(['serve', 'list'])).stdout).toBe(`${runId}\n`);
  const rewound = (await sandbox.ray(['rewind', runId, ask_id])).stdout.trim();
  await expect.poll(async () => runIds((await daemon.get('/asks')).body)).toEqual([rewound]);
});

test('refuses a bad start, and creates nothing', async () => {
  const end = { '1_END.sh': 'echo "<result>$WORD</result>"' };
  const { daemon } = await serving({
    ...flow('needs', end, 'input: {mode: required}'),
    ...flow('none', end, 'input: {mode: none}'),
    ...flow('broken', end, 'input: 3'),
  });
  const refusals: [unknown, number, string][] = [
    [undefined, 400, 'workflow_id'],
    ['{"workflow_id":', 400, 'JSON'],
    [{ workflow_id: 'needs' }, 400, 'requires an input. Give one that is not empty'],
    [{ workflow_id: 'none', buget: 1 }, 400, 'Did you mean budget?'],
    [{ workflow_id: 'none', Budget: 1 }, 400, 'Did you mean budget?'],
    [{ workflow_id: 'broken' }, 404, 'workflow.yaml:1: input must be a mapping'],
    [{ workflow_id: 'none', input: 'x' }, 400, 'takes no input'],
    [{ workflow_id: 'none', budget: -1 }, 400, 'budget'],
    [{ workflow_id: 'none', budget: 'lots' }, 400, 'budget'],
    [{ workflow_id: 'none', environment: { 'A=B': 'x' } }, 400, 'environment'],
    [{ workflow_id: 'none', working_directory: 'nowhere' }, 400, 'does not exist'],
    [{ workflow_id: '../flows/none' }, 404, 'no workflow'],
    [{ workflow_id: 'needs', input: 'x'.repeat(16 * 1024 * 1024 + 1) }, 413, '16 MiB'],
  ];
  for (const [body, status, cause] of refusals) {
    expect(await daemon.post('/runs', body)).toMatchObject({ status, body: { error: expect.stringContaining(cause) } });
  }
  expect(await daemon.post('/runs', '<run/>', { 'Content-Type': 'application/xml' })).toMatchObject({
    status: 415,
    body: { error: expect.stringContaining('application/xml') },
  });
  expect((await daemon.get('/runs')).body).toEqual([]);
  const zeroes = {
    workflow_id: 'none',
    trace: 'unknown',
    input: '',
    budget: 0,
    model: '',
    environment: { WORD: '$& word' },
  };
  const { body } = await daemon.post('/runs', JSON.stringify(zeroes));
  expect((await daemon.until(body.run_id, 'completed')).result).toBe('$& word');
});

test('starts one run for an Idempotency-Key, across a race of two daemons and a restart', async () => {
  const { daemon, start } = await serving(asking('ask'));
  const other = await start();
  const send = (to: typeof daemon, input = 'a', key = 'k') =>
    to.post('/runs', { workflow_id: 'ask', input }, { 'Idempotency-Key': key });
  const replies = await Promise.all([daemon, other, daemon, other].map((to) => send(to)));
  await Promise.all([daemon.stop('SIGKILL'), other.stop('SIGKILL')]);
  const next = await start();
  replies.push(await send(next));
  const runs = runIds((await next.get('/runs')).body);
  expect(runs).toEqual([expect.stringMatching(/^ask-[a-z0-9]{6}$/)]);
  for (const reply of replies) expect(reply).toMatchObject({ status: 201, body: { run_id: runs[0] } });
  expect((await send(next, 'b')).status).toBe(409);
  expect((await send(next, 'a', 'other')).body.run_id).not.toBe(runs[0]);
});

test('filters and pages, with a cursor that outlives its item', async () => {
  const { daemon } = await serving({ ...asking('a'), ...asking('b') });
  const started: string[] = [];
  for (const id of ['a', 'b', 'a', 'a']) {
    started.push(await daemon.start(id));
    await daemon.ask(started.at(-1) ?? '');
  }
  const first = await daemon.get('/asks?limit=2');
  expect([runIds(first.body), first.headers.get('X-Total-Count')]).toEqual([started.slice(0, 2), '4']);
  await daemon.post(`/runs/${started[1]}/cancel`);
  const second = await daemon.get(`/asks?limit=2&cursor=${first.headers.get('X-Next-Cursor')}`);
  expect([runIds(second.body), second.headers.get('X-Next-Cursor')]).toEqual([started.slice(2), null]);

  const listed = async (query: string) => runIds((await daemon.get(`/runs?${query}`)).body);
  expect(await listed('')).toEqual(started.toReversed());
  expect(await listed('status=cancelled,failed')).toEqual([started[1]]);
  expect(await listed('workflow_id=a&limit=2')).toEqual([started[3], started[2]]);
  for (const query of ['status=done', 'limit=0', 'limit=x', 'cursor=x']) {
    expect((await daemon.get(`/runs?${query}`)).status).toBe(400);
  }
});

test('retries a failed run, and rewinds a completed one', async () => {
  const { daemon, sandbox } = await serving(
    asking('ask', '', { '2_END.sh': 'test -e mended && echo "<result>$RAYMOND_INPUT</result>"' }),
  );
  const runId = await daemon.start('ask');
  const { ask_id } = await daemon.ask(runId);
  const latin1 = { method: 'POST', body: Buffer.from('{"response": "café"}', 'latin1') };
  const refusal = await fetch(daemon.url + (await askPath(daemon, runId)), latin1);
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining('not UTF-8')]);
  await daemon.post(await askPath(daemon, runId), { response: 'first' });
  await daemon.until(runId, 'failed');
  expect((await daemon.post(`/runs/${runId}/cancel`)).status).toBe(409);
  sandbox.write({ mended: '' });
  expect((await daemon.post(`/runs/${runId}/retry`, { budget: 9 })).status).toBe(200);
  expect(await daemon.until(runId, 'completed')).toMatchObject({ result: 'first', budget_usd: 9 });
  expect((await daemon.post(`/runs/${runId}/retry`)).status).toBe(409);

  expect((await daemon.post(`/runs/${runId}/rewind`, { to: 'nothing' })).status).toBe(404);
  const { body } = await daemon.post(`/runs/${runId}/rewind`, { to: ask_id });
  expect(body).toMatchObject({ status: 'asking', rewound_from: runId });
  await daemon.post(await askPath(daemon, body.run_id), { response: 'second' });
  expect((await daemon.until(body.run_id, 'completed')).result).toBe('second');
});

test('lists a damaged run as a problem, and goes on', async () => {
  const { daemon, sandbox, start } = await serving(asking('ask'), ['--state-dir', 'state']);
  const [sound, damaged] = [await daemon.start('ask'), await daemon.start('ask')];
  await Promise.all([daemon.ask(sound), daemon.ask(damaged)]);
  await daemon.stop();
  appendFileSync(sandbox.path(`state/runs/${damaged}/journal.jsonl`), 'rubbish\n');
  const next = await start();
  expect(runIds((await next.get('/asks')).body)).toEqual([sound]);
  expect((await next.get('/problems')).body).toMatchObject([{ kind: 'run', path: damaged }]);
  expect((await next.get(`/runs/${damaged}`)).body.error).toContain('damaged');
  expect((await next.send('DELETE', `/runs/${damaged}`)).status).toBe(204);
  expect((await next.get('/problems')).body).toEqual([]);
  expect((await sandbox.ray(['serve', 'list', '--state-dir', 'state', '--json'])).json).toEqual([sound]);
});
