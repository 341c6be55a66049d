import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, Sandbox } from '../support/sandbox.js';
import { asking, askPath, flow, GATED, linesOf, serving } from './support.js';

const timing = (timeout: string) =>
  asking('timed', `timeout="${timeout}" timeout_next="LATE"`, { 'LATE.sh': 'echo "<result>late</result>"' });

test('finishes 50 runs after a SIGKILL, each answer applied once, and a cancelled run stays cancelled', async () => {
  const { daemon, sandbox, start } = await serving({ ...asking('ask'), ...GATED });
  const many = (id: string, length: number) => Promise.all(Array.from({ length }, () => daemon.start(id)));
  const [active, waiting, [cancelled = '']] = await Promise.all([many('gated', 20), many('ask', 30), many('ask', 1)]);
  const paths = await Promise.all(waiting.map((runId) => askPath(daemon, runId)));
  const cancelledPath = await askPath(daemon, cancelled);
  await daemon.post(`/runs/${cancelled}/cancel`);
  await expect.poll(() => linesOf(sandbox, 'began.txt').length).toBe(20);
  // The kill comes with some answers recorded, and others on their way.
  const sent = paths.slice(0, 15).map((path) => daemon.post(path, { response: 'yes' }).catch(() => {}));
  await sent[0];
  await daemon.stop('SIGKILL');

  const next = await start();
  await expect.poll(() => linesOf(sandbox, 'began.txt').length).toBe(40);
  sandbox.write({ go: '' });
  for (const runId of active) paths.push(await askPath(next, runId));
  for (const path of paths) expect((await next.post(path, { response: 'yes' })).status).toBe(200);
  for (const runId of [...active, ...waiting]) {
    expect((await next.until(runId, 'completed')).result).toBe('got yes');
    const { body: history } = await next.get(`/runs/${runId}/history`);
    const count = (fields: object) =>
      history.filter((item: object) => expect.objectContaining(fields).asymmetricMatch(item)).length;
    expect(count({ type: 'ask' })).toBe(1);
    expect(count({ type: 'step', outcome: 'finished' })).toBe(active.includes(runId) ? 3 : 2);
    // Only a step in flight at the kill may have run twice.
    const lines = linesOf(sandbox, 'answers.txt').filter((line) => line === `${runId} yes`);
    expect([1, 1 + count({ state: '2_END.sh', outcome: 'interrupted' })]).toContain(lines.length);
  }
  expect((await next.get(`/runs/${cancelled}`)).body.status).toBe('cancelled');
  expect((await next.get('/asks')).body).toEqual([]);
  expect((await next.post(cancelledPath, { response: 'yes' })).status).toBe(409);
});

test('fires a deadline while it runs, and one that passed while it was down', async () => {
  const { daemon, start } = await serving(timing('1s'));
  const runId = await daemon.start('timed');
  expect((await daemon.until(runId, 'completed')).result).toBe('late');
  const [, , ask] = (await daemon.get(`/runs/${runId}/history`)).body;
  expect(await daemon.post(`/runs/${runId}/asks/${ask.ask_id}`, { response: 'yes' })).toMatchObject({
    status: 409,
    body: { error: expect.stringContaining('expired') },
  });

  const second = await daemon.start('timed');
  await daemon.stop('SIGINT');
  const due = Date.now() + 1000;
  await expect.poll(() => Date.now()).toBeGreaterThan(due);
  expect((await (await start()).until(second, 'completed')).result).toBe('late');
});

test('fires the deadline of its own run after the command line has moved it on', async () => {
  const { daemon, sandbox } = await serving(
    flow('twice', {
      '1_ASK.sh': 'echo "<ask>First?</ask>"',
      '2_ASK.sh': `echo '<ask timeout="1s" timeout_next="LATE">Second?</ask>'`,
      '3_END.sh': 'echo "<result>answered</result>"',
      'LATE.sh': 'echo "<result>late</result>"',
    }),
  );
  const runId = await daemon.start('twice');
  await sandbox.ray(['--resume', runId, '--ask-id', (await daemon.ask(runId)).ask_id, '--input', 'yes']);
  expect((await daemon.until(runId, 'completed')).result).toBe('late');
});

test('drains on SIGINT: the step finishes, none starts, and the next daemon goes on', async () => {
  const { daemon, sandbox, start } = await serving(GATED, ['--state-dir', 'state']);
  const announced = { version: 1, url: daemon.url, pid: daemon.process.child.pid };
  expect(JSON.parse(sandbox.read('state/daemon.json'))).toEqual(announced);
  const runId = await daemon.start('gated');
  const exit = daemon.stop('SIGINT');
  await expect.poll(async () => (await daemon.get('/healthz')).body.status).toBe('draining');
  expect((await daemon.post('/runs', { workflow_id: 'gated' })).status).toBe(503);
  sandbox.write({ go: '' });
  expect(await exit).toMatchObject({ code: 0, stdout: '' });
  expect(sandbox.exists('state/daemon.json')).toBe(false);
  const { json } = await sandbox.ray(['--status', runId, '--json', '--state-dir', 'state']);
  expect(json).toMatchObject({ status: 'running', current_state: '2_ASK.sh' });
  await (await start()).ask(runId);
  expect(linesOf(sandbox, 'began.txt')).toHaveLength(1);
});

test('ends steps on a second shutdown, and --clean sets their runs aside until a retry', async () => {
  const { daemon, sandbox, start } = await serving(GATED);
  const runId = await daemon.start('gated');
  await expect.poll(() => linesOf(sandbox, 'began.txt')).toHaveLength(1);
  expect((await daemon.post('/shutdown')).body).toEqual({ status: 'draining' });
  expect((await daemon.post('/shutdown')).body).toEqual({ status: 'stopping' });
  expect((await daemon.process.exit).code).toBe(0);
  expect(() => process.kill(Number(sandbox.read('began.txt').split(' ')[1]), 0)).toThrow('ESRCH');

  sandbox.write({ go: '' });
  await (await start('--clean')).stop('SIGINT');
  const next = await start('--launch', 'missing', 'gated');
  await expect.poll(async () => (await next.get('/asks')).body).toHaveLength(1);
  expect(next.process.stderr()).toContain('--launch missing: no workflow');
  expect(linesOf(sandbox, 'began.txt').filter((line) => line.startsWith(runId))).toHaveLength(1);
  expect((await next.get('/problems')).body).toMatchObject([
    { path: runId, error: expect.stringContaining('--clean') },
  ]);
  await next.post(`/runs/${runId}/retry`);
  await next.ask(runId);
  expect((await next.get('/problems')).body).toEqual([]);
});

test('warns of an ask that the manifest denied, and still shows it', async () => {
  const { daemon } = await serving(asking('ask', '', { 'workflow.yaml': 'requires_human_input: false\n' }));
  await daemon.ask(await daemon.start('ask'));
  await expect.poll(daemon.process.stderr).toContain('although ask has requires_human_input: false');
});

test('outlives an upgrade that removes code it has not loaded yet', async () => {
  const sandbox = new Sandbox();
  cpSync(join(repository, 'bin', 'ray.cjs'), sandbox.path('ray/bin/ray.cjs'));
  const filter = (path: string) => path !== join(repository, 'dist', 'cache');
  cpSync(join(repository, 'dist'), sandbox.path('ray/dist'), { recursive: true, filter });
  const { stderr } = sandbox.start(process.execPath, ['ray/bin/ray.cjs', 'serve', '--port', '0']);
  await expect.poll(stderr).toMatch(/listening on \S+\n/);
  const url = /listening on (\S+)/.exec(stderr())?.[1];
  rmSync(sandbox.path('ray/dist'), { recursive: true });
  expect((await fetch(`${url}/mcp`, { method: 'POST', body: '{}' })).status).toBe(500);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});

test('refuses a wrong start with its cause', async () => {
  const { daemon } = await serving(GATED);
  const sandbox = new Sandbox({ 'bad/.raymond/config.toml': '[raymond.serve]\nport = "many"\n' });
  const cases: [string[], string, string?][] = [
    [['--port', new URL(daemon.url).port], 'it is in use'],
    [['--port', '70000'], '65535'],
    [['--port', '0', '--root', 'missing'], 'is not a folder'],
    [['--port', '0', '--host', '0.0.0.0'], 'needs --token'],
    [['--port', '0', '--token', ''], 'not empty'],
    [['--port', '0', 'lists'], 'too many arguments'],
    [['--port', '0'], 'config.toml', 'bad'],
  ];
  for (const [args, cause, cwd] of cases) {
    expect(await sandbox.ray(['serve', ...args], { cwd })).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  }
});
