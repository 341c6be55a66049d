import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SkillBox, serve, skillText } from '../skills/support.js';
import { useAgentClis } from '../support/agent-clis.js';
import { startDaemon } from '../support/daemon.js';
import { COST_PER_CALL, inOrder, startModelServer } from '../support/model-server.js';

const SKILLS = '.raymond/skills';

test('a cron routine that the CLI enables fires in real time, and its ask reaches the inbox', async () => {
  const box = new SkillBox({
    '.raymond/config.toml': '[raymond.routines]\ntick = 1\ntime_zone = "Asia/Tokyo"\nfacts = { place = "Kyoto" }\n',
    [`${SKILLS}/check/SKILL.md`]: skillText('cron: "* * * * * *"\ncronOnly: true\ncontext: place'),
    [`${SKILLS}/check/tool.mjs`]: 'export default (ctx) => ({ zone: ctx.timeZone })',
    [`${SKILLS}/check/1_ASK.mjs`]: 'console.log(`<ask next="2_END.mjs">${process.env.RAYMOND_INPUT}</ask>`)',
    [`${SKILLS}/check/2_END.mjs`]: 'console.log("<result>done</result>")',
  });
  const daemon = await startDaemon(box);
  await box.skill('enable', 'check');
  await expect.poll(async () => (await daemon.get('/asks')).body).toHaveLength(1);
  const [ask] = (await daemon.get('/asks')).body;
  expect(JSON.parse(ask.prompt)).toEqual({
    ...{ routine: 'check', trigger: 'cron', may_stay_silent: false },
    ...{ context: { place: 'Kyoto' }, data: { zone: 'Asia/Tokyo' } },
  });

  await daemon.stop('SIGKILL');
  const again = await startDaemon(box);
  await expect.poll(() => again.process.stderr()).toContain(`Its last run, ${ask.run_id}, has not ended`);
  expect((await again.post('/skills/check/disable')).body.routine.last_firing).toMatchObject({
    run_id: ask.run_id,
    status: 'asking',
  });
  await again.post(`/runs/${ask.run_id}/asks/${ask.ask_id}`, { response: 'yes' });
  await again.until(ask.run_id, 'completed');
  expect((await again.get('/runs')).body).toHaveLength(1);
  await again.ask((await again.post('/skills/check/run')).body.run_id);
  expect((await again.stop()).stderr).toContain('fired (manual)');
});

test('the starter reads a feed, asks before it publishes, and skips what it has seen', async () => {
  const titles = ['First', 'Second'];
  const feedUrl = await serve((_, response) => {
    const items = titles.map((title) => `<item><title>${title}</title><guid>${title}</guid></item>`);
    response.end(`<rss version="2.0"><channel><title>News</title>${items.join('')}</channel></rss>`);
  });
  const publish = {
    tool: 'mcp__ray__skill_run_script',
    input: { name: 'feed-digest', script: 'publish.mjs', args: ['# News', '- First'] },
  };
  const model = await startModelServer(
    inOrder({ tool: 'mcp__ray__fetch_feed_digest', input: {} }, publish, 'Asked.', 'Done.'),
  );
  const box = new SkillBox();
  useAgentClis(box, model);
  const daemon = await startDaemon(box);
  const run = () => daemon.post('/skills/feed-digest/run');
  expect((await daemon.get('/skills/feed-digest')).body.routine).not.toHaveProperty('next_firing_at');
  expect(await run()).toMatchObject({ status: 409, body: { error: expect.stringContaining('no feed address') } });
  await daemon.send('PATCH', '/skills/feed-digest', { settings: { feedUrl, maxItems: '1' } });

  const runId = (await run()).body.run_id;
  const ask = await daemon.ask(runId);
  expect(model.requests[0].prompt).toMatch(/Write a short digest[\s\S]*- date: [\s\S]*"title":"First"/);
  expect(model.requests[0].prompt).not.toContain('Second');
  expect(model.requests[1].toolResults.join()).toContain('Second');
  expect([ask.prompt, box.exists('digests')]).toEqual([expect.stringContaining('# News'), false]);
  // That stops later firings, and not this one.
  await daemon.post('/skills/feed-digest/disable');
  await daemon.post(`/runs/${runId}/asks/${ask.ask_id}`, { response: 'approve' });
  const { cost_usd } = await daemon.until(runId, 'completed');
  expect(box.read(`digests/${runId}.md`)).toBe('# News\n- First\n');

  await daemon.send('DELETE', `/runs/${runId}`);
  expect(cost_usd).toBeGreaterThan(0);
  expect((await daemon.get('/routines')).body.spent_today_usd).toBeCloseTo(cost_usd, 5);
  expect((await run()).body.error).toContain('the feed has nothing new');
  titles.unshift('Third');
  await daemon.until((await run()).body.run_id, 'completed');
  expect(model.last.prompt).toMatch(/Write a short digest[\s\S]*"title":"Third"/);
  expect(JSON.parse(model.last.raw).tools.map(({ name }) => name)).toContain(publish.tool);
  expect(readdirSync(box.path('digests'))).toHaveLength(1);
});

test('a playbook may stay silent on the tick, and runs by hand even when disabled', async () => {
  const box = new SkillBox({
    '.raymond/config.toml': `[raymond]\nbackend = { name = "command", options = { command = ["sed", "-z", "s|.*reply with <result></result>.*|<result></result>|"] } }\n[raymond.routines]\ntick = 1\n`,
    [`${SKILLS}/parrot/SKILL.md`]: skillText('cooldown: 1d', 'Squawk.'),
  });
  const daemon = await startDaemon(box);
  await daemon.post('/skills/parrot/enable');
  await expect.poll(async () => (await daemon.get('/runs')).body).toMatchObject([{ status: 'completed', result: '' }]);
  const { routine } = (await daemon.get('/skills/parrot')).body;
  expect(Date.parse(routine.next_firing_at) - Date.parse(routine.last_firing.at)).toBeGreaterThanOrEqual(86_400_000);
  await daemon.post('/skills/parrot/disable');
  const run = await daemon.until((await daemon.post('/skills/parrot/run')).body.run_id, 'completed');
  expect(run).toMatchObject({ workflow_id: 'parrot', result: expect.stringMatching(/Squawk.[\s\S]*Facts about now/) });
});

test('a tool is not loaded by listing, showing, editing or rescanning, only by enabling', async () => {
  const box = new SkillBox({
    [`${SKILLS}/eager/SKILL.md`]: skillText('cronOnly: true'),
    [`${SKILLS}/eager/tool.mjs`]: `(await import('node:fs')).writeFileSync('loaded', '');
      export const configFields = { size: { label: 'Size', type: 'number', max: 3 } };`,
  });
  const daemon = await startDaemon(box);
  await daemon.post('/skills/rescan');
  expect((await daemon.get('/skills/eager')).body).toMatchObject({ code: ['tool.mjs'] });
  expect((await daemon.send('PATCH', '/skills/eager', { settings: { size: 1 } })).status).toBe(400);
  expect(box.exists(`${SKILLS}/eager/loaded`)).toBe(false);
  expect((await daemon.post('/skills/eager/enable')).body.settings).toMatchObject([{ key: 'size', value: '' }]);
  expect(box.exists(`${SKILLS}/eager/loaded`)).toBe(true);
  expect((await daemon.send('PATCH', '/skills/eager', { settings: { size: 4 } })).body.fields).toEqual({
    size: 'must be 3 or less.',
  });
});

test('the routes are documented and guarded, and install no code', async () => {
  const box = new SkillBox();
  box.commit('team/skills', { 'risky/SKILL.md': skillText('description: R'), 'risky/tool.mjs': '' });
  const daemon = await startDaemon(box, ['--token', 'a-long-enough-secret-token']);
  expect((await daemon.get('/skills')).status).toBe(401);
  daemon.headers.Authorization = 'Bearer a-long-enough-secret-token';
  expect((await daemon.post('/skills/feed-digest/enable', {}, { Origin: 'http://elsewhere.invalid' })).status).toBe(
    403,
  );
  expect(Object.keys((await daemon.get('/openapi.json')).body.paths)).toEqual(
    expect.arrayContaining(['/skills', '/skills/{name}/run', '/skills/import', '/taps/skills', '/routines']),
  );
  expect((await daemon.post('/skills/install', { source: 'team/skills' })).body.error).toContain('can run code');
  expect((await daemon.send('PATCH', '/skills/pandoc', { fields: { command: 'x' } })).status).toBe(400);
  expect((await daemon.post('/skills/import', 'no zip', { 'Content-Type': 'application/zip' })).status).toBe(400);
  expect((await daemon.get('/taps/skills?source=team/skills')).status).toBe(404);
  expect((await daemon.get('/skills/risky')).status).toBe(404);
});

test('a tool is offered to a run of its own skill, with its inputs, and not to a workflow that only names it', async () => {
  const call = { tool: 'mcp__ray__fetch_weather', input: { city: 'Oslo' } };
  const model = await startModelServer(inOrder(call, 'Done.'));
  const box = new SkillBox({
    [`${SKILLS}/weather/SKILL.md`]: skillText('toolDescription: Looks out of the window'),
    [`${SKILLS}/weather/tool.mjs`]: `export const inputs = { city: 'Where', day: 'When' };
      export default (ctx, state, services, config, input) => input;`,
    'flow/1_START.md': '---\nskills: [weather]\n---\nGo.',
  });
  useAgentClis(box, model);
  box.env.ENABLE_TOOL_SEARCH = 'true';
  expect((await box.skill('run', 'weather')).code).toBe(0);
  const offered = JSON.parse(model.requests[0].raw).tools.find(({ name }) => name === call.tool);
  expect(offered).toMatchObject({
    description: 'Looks out of the window',
    input_schema: { properties: { city: { description: 'Where' } } },
  });
  expect(offered.defer_loading).not.toBe(true);
  expect(model.last.toolResults.join()).toMatch(/Oslo.*day.*null/);
  expect((await box.ray(['flow'])).code).toBe(0);
  expect(['skill_remember', call.tool].map((name) => model.last.raw.includes(name))).toEqual([true, false]);
});

test("a firing that the day's budget cuts short counts again when it is retried", async () => {
  const model = await startModelServer(() => 'Fine.');
  const box = new SkillBox({
    '.raymond/config.toml': '[raymond]\nmodel = "sonnet"\n[raymond.routines]\ndaily_budget = 0.001\n',
    [`${SKILLS}/dear/SKILL.md`]: skillText('cronOnly: true'),
    [`${SKILLS}/dear/1_ONE.md`]: 'One.',
    [`${SKILLS}/dear/2_TWO.md`]: 'Two.',
  });
  useAgentClis(box, model);
  const daemon = await startDaemon(box);
  const runId = (await daemon.post('/skills/dear/run')).body.run_id;
  await daemon.until(runId, 'failed');
  expect((await daemon.post('/skills/dear/run')).body.error).toContain('budget of $0.001 is spent');
  await daemon.post(`/runs/${runId}/retry`, { budget: 1 });
  await daemon.until(runId, 'completed');
  await expect.poll(async () => (await daemon.get('/routines')).body.spent_today_usd).toBe(2 * COST_PER_CALL);
});

test("what one firing spends is taken from another's budget", async () => {
  const model = await startModelServer(() => 'Fine.');
  const box = new SkillBox({
    '.raymond/config.toml': `[raymond]\nmodel = "sonnet"\n[raymond.routines]\ndaily_budget = ${COST_PER_CALL}\n`,
    [`${SKILLS}/quick/SKILL.md`]: skillText('cronOnly: true'),
    [`${SKILLS}/slow/SKILL.md`]: skillText('cronOnly: true'),
    [`${SKILLS}/slow/1_WAIT.sh`]: 'until [ -e go ]; do sleep 0.1; done; echo "<goto>2_ONE.md</goto>"',
    [`${SKILLS}/slow/2_ONE.md`]: 'One.',
  });
  useAgentClis(box, model);
  const daemon = await startDaemon(box);
  const slow = (await daemon.post('/skills/slow/run')).body.run_id;
  await daemon.until((await daemon.post('/skills/quick/run')).body.run_id, 'completed');
  await expect.poll(async () => (await daemon.get(`/runs/${slow}`)).body.budget_usd).toBeLessThan(COST_PER_CALL / 10);
  await daemon.post(`/runs/${slow}/cancel`);
});

test('an idle daemon notices that an enabled playbook is given a schedule', async () => {
  const file = `${SKILLS}/parrot/SKILL.md`;
  const box = new SkillBox({
    '.raymond/config.toml': `[raymond]\nbackend = { name = "command", options = { command = ["cat"] } }\n[raymond.routines]\ntick = 1\n`,
    [file]: skillText('description: Talks'),
  });
  box.library().setEnabled('parrot', true);
  const daemon = await startDaemon(box);
  box.write({ [file]: skillText('cooldown: 1d') });
  await expect.poll(async () => (await daemon.get('/runs')).body).toMatchObject([{ status: 'completed' }]);
});
