import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.js';
import { repository, Sandbox } from '../support/sandbox.js';
import { expectError, expectResult } from '../support/workflows.js';

const NAMES = ['best-of', 'implement', 'resolve-conflicts', 'review', 'until-green'];

test.each(NAMES)(
  "builtin:%s passes lint and its cases, whatever the user's git does",
  { timeout: 180_000 },
  async (name) => {
    const box = new Sandbox({
      '../home/.gitconfig': '[commit]\ngpgsign = true\n[gpg]\nprogram = false\n',
      '../home/.config/git/ignore': '*.mjs\n',
    });
    const env = { GIT_DIR: box.path('outer.git') };
    const [lint, tested] = await Promise.all(
      ['lint', 'test'].map((verb) => box.ray([verb, `builtin:${name}`, '--json'], { env })),
    );
    expect([lint.code, lint.json]).toEqual([0, []]);
    expect(tested.code, tested.stdout + tested.stderr).toBe(0);
    expect(tested.json.passed).toBeGreaterThanOrEqual(3);
    expect(readdirSync(box.project)).toEqual([]);
    expect(box.exists('../home/.local/share/raymond/worktrees')).toBe(false);
  },
);

test('an unknown name lists the five, and a folder of that name comes first', async () => {
  const box = new Sandbox({ 'builtin:review/1_A.sh': 'echo mine' });
  expectError(await box.ray(['builtin:implemnt']), NAMES.map((name) => `builtin:${name}`).join(', '));
  expectError(await box.ray(['builtin:..']), 'no workflow named builtin:..');
  expect((await box.ray(['builtin:review'])).stdout.trim()).toBe('mine');
});

test('ray new --from makes a copy that runs alone', async () => {
  const box = new Sandbox();
  expect((await box.ray(['new', 'green', '--from', 'builtin:until-green'])).code).toBe(0);
  expect(box.read('green/workflow.yaml')).toMatch(/^name: green\n/);
  expectResult(await box.ray(['green', '--var', 'test=exit 0']), 'This command passes: exit 0');
  expectError(await box.ray(['new', 'other', '--from', 'green']), '--from takes builtin:NAME');
});

test('ray serve --builtin offers them', async () => {
  const daemon = await startDaemon(new Sandbox(), ['--builtin']);
  expect((await daemon.get('/workflows')).body.map(({ id }) => id)).toEqual(NAMES);
  await daemon.until(await daemon.start('until-green', { vars: { test: 'exit 0' } }), 'completed');
});

test.each([
  [{ 'package.json': '\uFEFF{"scripts": {"test": "x"}}' }, ['', 'npm test']],
  [
    { 'package.json': '{"scripts": {"test": "x"}, "dependencies": {}}', 'yarn.lock': '' },
    ['yarn install', 'yarn run test'],
  ],
  [
    { 'package.json': '{"scripts": {"test": "echo no test specified"}, "devDependencies": {}}', Makefile: 'test: all' },
    ['npm install --no-audit --no-fund --no-package-lock', 'make test'],
  ],
  [{ Makefile: 'test := 1', 'go.mod': '' }, ['', 'go test ./...']],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, ['', 'uv run pytest']],
  [{ 'pyproject.toml': '' }, ['', '']],
])('the commands of %j', async (files, commands) => {
  const box = new Sandbox({ ...files, 'vars.json': '{"setup": "auto", "test": ""}' });
  const script = join(repository, 'dist/assets/builtin/implement/states/1_START.mjs');
  const env = { RAYMOND_VARS_FILE: 'vars.json', RAYMOND_BASE_COMMIT: 'HEAD' };
  const { json } = await box.start(process.execPath, [script], { env }).exit;
  expect([json.setup, json.test]).toEqual(commands);
});
