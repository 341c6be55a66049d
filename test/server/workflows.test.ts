import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Graph } from '../../src/server/api/graph.js';
import { Workflow } from '../../src/server/api/workflows.js';
import { startDaemon } from '../support/daemon.js';
import { repository, Sandbox } from '../support/sandbox.js';
import { asking, flow, listen, serving } from './support.js';

const ids = (workflows: { id: string }[]) => workflows.map(({ id }) => id);

test('lists every example, as ray inspect describes it', async () => {
  const sandbox = new Sandbox();
  const examples = join(repository, 'examples');
  const daemon = await startDaemon(sandbox, ['--root', examples]);
  const listed = z.array(Workflow).parse((await daemon.get('/workflows')).body);
  expect(ids(listed)).toEqual(expect.arrayContaining(['parallel-review', 'release-approval', 'vendor-approval']));
  expect((await daemon.get('/problems')).body).toEqual([]);
  const { json } = await sandbox.ray(['inspect', join(examples, 'release-approval'), '--json']);
  expect((await daemon.get('/workflows/release-approval')).body).toEqual({ ...json, requires_human_input: true });
});

test('finds an ask two workflows down, and marks the agent on the child that it is in', async () => {
  const calling = (child: string) => ({
    '1_CALL.sh': `echo '<call-workflow return="2_END">../${child}</call-workflow>'`,
    '2_END.sh': 'echo "<result>done</result>"',
  });
  const { daemon } = await serving({
    ...flow('top', calling('mid')),
    ...flow('mid', calling('low')),
    ...asking('low'),
  });
  expect((await daemon.get('/workflows/top')).body).toMatchObject({
    requires_human_input: true,
    human_input_reason: ['top/1_CALL.sh', 'mid/1_CALL.sh', 'low/1_ASK.sh'],
  });
  const graph = Graph.parse((await daemon.get('/workflows/top/graph')).body);
  expect(graph.nodes.map(({ kind }) => kind)).toEqual(['script', 'script', 'workflow', 'end']);

  const runId = await daemon.start('top');
  const { agents } = await daemon.until(runId, 'asking');
  const placeIn = async (query: string) => (await daemon.get(`/runs/${runId}/graph${query}`)).body.agents;
  expect(await placeIn('')).toEqual([{ id: 'main', node: graph.nodes[2]?.id, status: 'asking' }]);
  expect(await placeIn(`?scope=${agents[0].scope}`)).toMatchObject([{ node: '1_ASK.sh' }]);
  expect((await daemon.get(`/runs/${runId}/graph?scope=./..`)).status).toBe(404);
});

test('reports a broken manifest and a duplicate id, and picks up changes on disk unasked', async () => {
  const end = { '1_END.sh': 'echo "<result>x</result>"' };
  const files = { ...flow('a', end), ...flow('broken', end, 'name: [\n'), ...flow('twin', end, 'id: a\n') };
  const { daemon, sandbox } = await serving(files);
  expect(ids((await daemon.get('/workflows')).body)).toEqual(['a']);
  expect((await daemon.get('/problems')).body).toMatchObject([
    { kind: 'workflow', path: sandbox.path('flows/broken'), error: expect.stringContaining('workflow.yaml') },
    { kind: 'workflow', path: sandbox.path('flows/twin'), error: expect.stringContaining('the id a is taken') },
  ]);
  expect(daemon.process.stderr()).toContain('the id a is taken');
  expect(await daemon.get('/workflows/b')).toMatchObject({ status: 404, body: { error: expect.any(String) } });

  const { events } = await listen(daemon, '/events?types=workflows_changed');
  sandbox.write({ 'flows/broken/workflow.yaml': 'name: Mended\n' });
  await expect.poll(() => events.length).toBeGreaterThan(0);
  expect(ids((await daemon.get('/workflows')).body)).toEqual(['a', 'broken']);
  rmSync(sandbox.path('flows/broken'), { recursive: true });
  expect(ids((await daemon.post('/workflows/rescan')).body)).toEqual(['a']);
});

test("takes its roots and directory from the config, and runs a project's workflow skill", async () => {
  const sandbox = new Sandbox({
    ...flow('where', { '1_END.sh': 'echo "<result>$PWD</result>"' }),
    '.raymond/config.toml': '[raymond.serve]\nroot = "flows"\nworkdir = "work"\n',
    '.raymond/skills/hello/SKILL.md': '---\nname: hello\ndescription: Greets.\n---\nRun it.\n',
    '.raymond/skills/hello/workflow.yaml': 'name: Hello\n',
    '.raymond/skills/hello/1_END.sh': 'echo "<result>hello</result>"',
    'work/inner/file': '',
  });
  const daemon = await startDaemon(sandbox);
  const resultOf = async (id: string, fields?: object) =>
    (await daemon.until(await daemon.start(id, fields), 'completed')).result;
  expect(await resultOf('hello')).toBe('hello');
  expect(await resultOf('where')).toBe(sandbox.path('work'));
  expect(await resultOf('where', { working_directory: 'inner' })).toBe(sandbox.path('work/inner'));
});

test('offers its workflows as tools, and leaves the answer to a person', async () => {
  const echo = flow('écho it', { '1_END.sh': 'echo "<result>$RAYMOND_INPUT</result>"' }, 'input: {mode: required}\n');
  const { daemon } = await serving({ ...echo, ...asking('ask'), ...flow('fail', { '1_END.sh': 'exit 3' }) });
  const tools = (await daemon.get('/schema')).body.tools.map((tool: { function: object }) => tool.function);
  expect(tools).toMatchObject([
    { name: 'ray_status' },
    { name: 'ask' },
    { name: 'fail' },
    { name: expect.stringMatching(/^[\w-]{1,64}$/), parameters: { type: 'object', required: ['input'] } },
  ]);
  const call = async (tool: string, params?: object) => (await daemon.post('/execute', { tool, params })).body;
  expect(await call(tools[3].name, { input: 'hi' })).toEqual({ result: 'hi' });
  expect(await call(tools[3].name)).toEqual({ error: expect.stringContaining('input') });
  expect(await call('fail')).toEqual({ error: expect.stringContaining('1_END.sh') });
  expect(await call('__proto__')).toEqual({ error: expect.stringContaining('no tool named') });

  const { result } = await call('ask');
  expect(result).toMatchObject({ status: 'asking', asks: [{ prompt: 'Go on?' }] });
  await daemon.post(`/runs/${result.run_id}/asks/${result.asks[0].ask_id}`, { response: 'yes' });
  expect(await call('ray_status', { run_id: result.run_id })).toEqual({ result: 'got yes' });
});
