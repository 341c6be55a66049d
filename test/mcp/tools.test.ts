import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { accept, connect } from './support.js';

const script = (body: string) => `states:\n  1_ONLY:\n    sh: ${JSON.stringify(body)}\n`;
const GATED = {
  'gated.yaml': script('echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo through'),
  '.raymond/config.toml': '[raymond.mcp]\nwait = 0.2',
};

test('each workflow is a tool with a name of its own, as the disk has them now', async () => {
  const files = { 'ray_cancel.yaml': script('echo mine'), 'a b.yaml': script(':'), 'a.b.yaml': script(':') };
  const { box, client, call } = await connect({ files: { ...files, 'broken/workflow.yaml': '[' } });
  box.write({ 'new.yaml': `input: { mode: none }\n${script(':')}` });
  const { tools } = await client.listTools();
  const names = tools.map(({ name }) => name);
  expect(new Set(names).size).toBe(10);
  expect(names.map((name) => name.replace(/-[0-9a-f]{6}$/, '-HASH'))).toEqual([
    ...['a-b-HASH', 'a-b-HASH', 'new', 'ray-cancel-HASH', 'ship'],
    ...['ray_status', 'ray_answer', 'ray_resume', 'ray_signal', 'ray_cancel'],
  ]);
  expect(tools[2].inputSchema.properties).toEqual({});
  expect(tools[4]).toMatchObject({
    description: 'Ships a version. It may stop to ask a person.',
    inputSchema: { required: ['input'], properties: { input: { description: 'Version' } } },
  });
  expect((await call(names[3])).result).toBe('mine');
});

test('wrong arguments and unknown runs are errors that name the cause, and start nothing', async () => {
  const { call } = await connect();
  for (const [tool, given, cause] of [
    ['ship', {}, 'input'],
    ['ship', { input: '' }, 'input: must not be empty'],
    ['ship', { input: 'v2', budget: 100 }, 'budget'],
    ['ray_answer', { run_id: 'x', answer: 'yes' }, 'ask_id'],
    ['ray_status', { run_id: '../x' }, 'no run named'],
  ]) {
    expect(await call(tool, given)).toMatchObject({
      isError: true,
      error: { message: expect.stringContaining(cause) },
    });
  }
  expect((await call('ray_status')).runs).toEqual([]);
});

test.each([
  { args: ['--no-model-answers'] },
  { transport: 'http', files: { '.raymond/config.toml': '[raymond.mcp]\nmodel_answers = false' } },
])('answering can be kept from the model, while a person still can: %j', async (setup) => {
  let reply = { action: 'decline' };
  const { box, client, call } = await connect({ ...setup, onForm: () => reply });
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('ray_answer');
  const { run_id, asking, next, url } = await call('ship', { input: 'v2' });
  expect(next).toMatch(/still open.*Only a person/);
  expect(url).toContain(`/#/runs/${run_id}/asks/${asking.ask_id}`);
  await expect(call('ray_answer', { run_id, ask_id: asking.ask_id, answer: 'yes' })).rejects.toThrow('no tool named');
  expect((await call('ray_status', { run_id })).asks).toEqual([asking]);

  await box.ray(['--resume', run_id, '--ask-id', asking.ask_id, '--input', 'no']);
  reply = accept({ answer: 'late' });
  expect((await call('ray_resume', { run_id })).result).toBe('because [late]');
});

test('a flat schema is a form, a nested one a field for JSON, and an upload is left to the inbox', async () => {
  const flat = { type: 'object', properties: { count: { type: 'integer', minimum: 1 } }, required: ['count'] };
  const files = {
    'order/workflow.yaml': 'name: Order',
    'order/flat.json': JSON.stringify(flat),
    'order/nested.json': JSON.stringify({ type: 'object', properties: { order: flat } }),
    'order/1_ASK.sh': `echo '<ask schema="flat.json">How many?</ask>'`,
    'order/2_ASK.sh': `echo "$RAYMOND_INPUT" >> answers; echo '<ask schema="nested.json">And?</ask>'`,
    'order/3_ASK.sh': `echo "$RAYMOND_INPUT" >> answers; echo '<ask upload_slots="a.txt" next="1_ASK">File?</ask>'`,
  };
  const forms = [];
  const replies = [{ count: 2 }, { answer: '{"order":{"count":3}}' }];
  const { box, call } = await connect({ files, onForm: (form) => accept(replies[forms.push(form) - 1]) });
  expect((await call('order')).next).toContain('takes files');
  expect(forms).toMatchObject([{ requestedSchema: flat }, { message: expect.stringContaining('fits this schema') }]);
  expect(box.read('answers')).toBe('{"count":2}\n{"order":{"count":3}}\n');
});

test('more asks than one call can hold are continued by the next', async () => {
  const loop = '[ "$RAYMOND_INPUT" = 9 ] && echo "<result>done</result>" || echo "<ask next=\\"1_ONLY\\">More?</ask>"';
  let count = 0;
  const { call } = await connect({
    files: { 'loop.yaml': script(loop) },
    onForm: () => accept({ answer: `${++count}` }),
  });
  const { run_id, next } = await call('loop');
  expect([count, next]).toEqual([7, expect.stringContaining('ray_resume')]);
  expect((await call('ray_resume', { run_id })).result).toBe('done');
});

test.each(['stdio', 'http'])('a long run outlasts its call, and can be awaited or cancelled: %s', async (transport) => {
  const { box, call } = await connect({ transport, files: GATED });
  const [kept, dropped] = [await call('gated'), await call('gated')];
  expect([kept.status, dropped.status]).toEqual(['running', 'running']);
  await call('ray_cancel', { run_id: dropped.run_id });
  box.write({ go: '' });
  await expect.poll(async () => (await call('ray_resume', { run_id: kept.run_id })).result).toBe('through');
  expect((await call('ray_status')).runs.map(({ status }) => status)).toEqual(['cancelled', 'completed']);
});

test('a failed run is an error, and is tried again only on request', async () => {
  const { box, call } = await connect({ files: { 'needy.yaml': script('cat needed') } });
  const { run_id, ...failed } = await call('needy');
  expect(failed).toMatchObject({ isError: true, status: 'failed', error: { code: 'script_failed' } });
  box.write({ needed: 'mended' });
  expect((await call('ray_resume', { run_id })).status).toBe('failed');
  expect((await call('ray_resume', { run_id, retry: true })).result).toBe('mended');
});

test('when the client leaves, the step is ended and the run is kept', async () => {
  const { box, client, call } = await connect({ files: GATED });
  const { run_id } = await call('gated');
  await expect.poll(() => box.exists('pid') && box.read('pid')).toMatch(/\n/);
  await client.close();
  await expect.poll(async () => (await box.start('bash', ['-c', 'kill -0 $(cat pid)']).exit).code).toBe(1);
  box.write({ go: '' });
  expect((await box.ray(['--resume', run_id])).stdout).toBe('through\n');
});

test('ray mcp exits at the end of its input, and refuses a root that is no folder', async () => {
  const box = new Sandbox();
  expect(await box.ray(['mcp'], { stdin: 'not json\n' })).toMatchObject({ code: 0, stdout: '' });
  const refused = await box.ray(['mcp', '--root', 'nowhere']);
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('nowhere is not a folder') });
});

test('a form that fails in an older client leaves the ask open, and the result names the run', async () => {
  const { call } = await connect({ onForm: () => Promise.reject(new Error('no window')) });
  const result = await call('ship', { input: 'v2' });
  expect(result).toMatchObject({
    ...{ status: 'asking', run_id: expect.stringMatching(/^ship-/), asking: { prompt: 'Ship v2?' }, isError: false },
    next: expect.stringMatching(/no window.*ray_answer/),
  });
  const { error } = await call('ray_answer', { run_id: result.run_id, ask_id: 'wrong', answer: 'yes' });
  expect(error.message).toBe(
    `run ${result.run_id} has no ask "wrong". Nothing was changed. Its oldest open ask is ${result.asking.ask_id}.`,
  );
});

test('a run whose process was killed is interrupted, and the status says how to go on', async () => {
  const { box, call } = await connect({ files: GATED });
  const { child, exit } = box.startRay(['gated.yaml', '--workflow-id', 'cut']);
  await expect.poll(() => box.exists('pid')).toBe(true);
  expect((await call('ray_status', { run_id: 'cut' })).status).toBe('running');
  child.kill('SIGKILL');
  await exit;
  const interrupted = { status: 'interrupted', next: expect.stringContaining('ray_resume') };
  expect(await call('ray_status', { run_id: 'cut' })).toMatchObject(interrupted);
  expect((await call('ray_status')).runs).toMatchObject([interrupted]);
  box.write({ go: '' });
  await expect.poll(async () => (await call('ray_resume', { run_id: 'cut' })).result).toBe('through');
});

test.each(['stdio', 'http'])(
  'a call ends before its client gives up on a form, which still counts: %s',
  async (transport) => {
    const fills = [];
    const files = { '.raymond/config.toml': '[raymond.mcp]\nwait = 1' };
    const { call } = await connect({ transport, files, onForm: () => new Promise((fill) => fills.push(fill)) });
    let result = await call('ship', { input: 'v2' }, { timeout: 10_000 });
    const { run_id } = result;
    while (result.status === 'running') result = await call('ray_resume', { run_id }, { timeout: 10_000 });
    expect(result).toMatchObject({ status: 'asking', next: expect.stringContaining('no answer yet') });
    const prompts = async () => (await call('ray_status', { run_id })).asks.map(({ prompt }) => prompt);
    expect(await prompts()).toEqual(['Ship v2?']);
    fills[0](accept({ answer: 'yes' }));
    await expect.poll(prompts).toEqual(['Why?']);
  },
);
