// The project's own commands: `setup` installs its dependencies, and `test` runs its tests.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fail, vars } from './step.mjs';

const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');

/** Each is the input of that name, or else what the project's files suggest, or else empty. */
export function findCommands() {
  const node = nodeCommands();
  // A new worktree has no dependencies. The user's own checkout is left as they set it up.
  const setup = process.env.RAYMOND_BASE_COMMIT ? node.setup : '';
  return { setup: vars.setup === 'auto' ? setup : vars.setup, test: vars.test.trim() || node.test || otherTest() };
}

/** Its output goes to stderr, of which ray gives the end to an `on_error` state. */
export function passes(command) {
  if (!command) return true;
  // With CI set, test runners do not watch for changes. Without the file, no test can choose the next state.
  const env = { CI: 'true', ...process.env, RAYMOND_EMIT_FILE: undefined };
  return spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], env }).status === 0;
}

export function mustPass(...commands) {
  for (const command of commands) if (!passes(command)) fail(`This command failed: ${command}`);
}

function nodeCommands() {
  const { scripts, dependencies, devDependencies, workspaces } = JSON.parse(read('package.json') || '{}');
  const locks = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
  const manager = locks[Object.keys(locks).find((file) => existsSync(file))];
  const npmInstall = `npm install --no-audit --no-fund${existsSync('package-lock.json') ? '' : ' --no-package-lock'}`;
  const install = manager ? `${manager} install` : npmInstall;
  const hasTests = scripts?.test && !scripts.test.includes('no test specified');
  return {
    setup: dependencies || devDependencies || workspaces ? install : '',
    test: hasTests ? (manager ? `${manager} run test` : 'npm test') : '',
  };
}

function otherTest() {
  if (/^test\s*:(?!=)/m.test(read('Makefile'))) return 'make test';
  if (existsSync('Cargo.toml')) return 'cargo test';
  if (existsSync('go.mod')) return 'go test ./...';
  if (existsSync('gradlew')) return process.platform === 'win32' ? 'gradlew test' : './gradlew test';
  if (existsSync('pom.xml')) return 'mvn --batch-mode test';
  const usesPytest =
    ['pytest.ini', 'conftest.py'].some((file) => existsSync(file)) ||
    ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((file) => read(file).includes('pytest'));
  if (!usesPytest) return '';
  if (existsSync('uv.lock')) return 'uv run pytest';
  // Unlike a bare pytest, this imports the code of the directory that it runs in.
  return `${process.platform === 'win32' ? 'python' : 'python3'} -m pytest`;
}
