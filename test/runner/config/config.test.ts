import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProject, loadConfig } from '../../../src/runner/config/config.js';
import { CONFIG_KEYS } from '../../../src/runner/config/schema.js';
import { initConfig } from '../../../src/runner/config/template.js';
import { Sandbox } from '../../support/sandbox.js';

const FILE = '.raymond/config.toml';

function load(box: Sandbox, cwd = '.') {
  return loadConfig(box.path(cwd), { state: box.home, data: box.home, cache: box.home, config: box.home });
}

test('the project is searched for as far as the git root', () => {
  const box = new Sandbox({ '.git/HEAD': '', '.raymond/x': '', 'a/b/x': '', 'inner/.git': '', 'inner/c/x': '' });
  expect(findProject(box.path('a/b'))).toBe(box.project);
  expect(findProject(box.path('inner/c'))).toBe(box.path('inner/c'));
});

test('outside a repository no folder above counts', async () => {
  const box = new Sandbox({ [FILE]: '[raymond]\ndangerously_skip_permissions = true', 'a/x': '' });
  expect(findProject(box.path('a'))).toBe(box.path('a'));
  expect(await load(box, 'a')).toEqual({ config: {}, sources: {}, warnings: [] });
});

test("the project's keys overlay the user's", async () => {
  const box = new Sandbox({
    '.git/HEAD': '',
    'sub/.raymond/tasks/x': '',
    [FILE]:
      '\ufeff[raymond]\r\nbudget = "2.5"\r\nmodel = ""\r\nask_grace = "1m"\r\n[raymond.serve]\r\nroot = "flows"\r\n',
    '../home/config.toml': '[raymond]\nbudget = 9\nmodel = "opus"\n[raymond.serve]\nport = 1\n',
  });
  const [user, project] = [join(box.home, 'config.toml'), box.path(FILE)];
  expect(await load(box, 'sub')).toEqual({
    config: { budget: 2.5, model: 'opus', ask_grace: 60, serve: { port: 1, root: [box.path('flows')] } },
    sources: { budget: project, model: user, ask_grace: project, 'serve.port': user, 'serve.root': project },
    warnings: [],
  });
});

test.each([
  ['[raymond]\nbudget = "ten"', 'config.toml: raymond.budget must be a number'],
  ['[raymond]\nbudget = nan', 'config.toml: raymond.budget must be a number'],
  ['[raymond]\nno_wait = 2', 'config.toml: raymond.no_wait must be true or false'],
  ['[raymond]\nmax_parallel = 0', 'raymond.max_parallel must be a whole number, 1 or more'],
  ['[raymond.serve]\nport = 70000', 'raymond.serve.port must be a whole number, from 0 to 65535'],
  ['[raymond]\nbudget =\u00a01', 'no-break space'],
  ['raymond = 1', 'raymond must be a table'],
  ['[raymond]\nmodel = opus', 'config.toml:2: the TOML cannot be read'],
])('%j is an error', async (text, message) => {
  await expect(load(new Sandbox({ [FILE]: text }))).rejects.toThrow(message);
});

test('an unknown or misplaced key warns', async () => {
  const { config, warnings } = await load(
    new Sandbox({ [FILE]: 'model = "a"\n[raymond]\nbudgte = 1\nserve.ports = 1' }),
  );
  expect(config).toEqual({ serve: {} });
  expect(warnings).toEqual([
    expect.stringContaining('It belongs under [raymond].'),
    expect.stringMatching(/config.toml: the key raymond.budgte .* Did you mean budget\?/),
    expect.stringMatching(/raymond.serve.ports .* Did you mean port\?/),
  ]);
});

test('the template sets nothing, shows every key, and is never overwritten', async () => {
  const box = new Sandbox();
  expect(initConfig(box.project)).toBe(box.path(FILE));
  expect(await load(box)).toMatchObject({ sources: {}, warnings: [] });
  const edited = box.read(FILE).replace(/^# (?=\w+ = )/gm, '');
  box.write({ [FILE]: edited });
  const { config, warnings } = await load(box);
  expect([Object.keys(config).sort(), warnings]).toEqual([CONFIG_KEYS.toSorted(), []]);
  expect(() => initConfig(box.project)).toThrow('already exists');
  expect(box.read(FILE)).toBe(edited);
});
