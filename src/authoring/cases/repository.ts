// Makes a case's project a git repository, for a workflow that has a workspace.
import { join } from 'node:path';
import { execa } from 'execa';
import { RayError } from '../../base/error.js';
import { writeWhole } from '../../base/files.js';
import type { Scratch } from './scratch.js';

const CONFIG = `[user]
name = ray test
email = ray-test@example.invalid
[maintenance]
auto = false
`;

/**
 * Commits the project's files on `main`. The engine and the scripts take git's settings from this process, so its
 * environment is changed: the user's config and hooks play no part, nor does a repository whose hook started the test.
 */
export async function makeRepository({ root, project }: Scratch): Promise<void> {
  const [config, missing] = [join(root, 'gitconfig'), JSON.stringify(join(root, 'none'))];
  // These two files are read even when no config names them.
  writeWhole(config, `${CONFIG}[core]\nexcludesFile = ${missing}\nattributesFile = ${missing}\n`);
  for (const name of Object.keys(process.env)) if (/^GIT_(?!EXEC_PATH$)/.test(name)) delete process.env[name];
  Object.assign(process.env, { GIT_CONFIG_GLOBAL: config, GIT_CONFIG_NOSYSTEM: '1' });
  const commands = [
    ['init', '--template=', '--initial-branch=main'],
    ['add', '--all'],
    ['commit', '--allow-empty', '--message=Start the case'],
  ];
  writeWhole(join(project, '.git', 'info', 'exclude'), '/.raymond/skills/\n');
  for (const args of commands) {
    const { failed, stderr, shortMessage } = await execa('git', args, { cwd: project, reject: false });
    if (failed) throw new RayError('unavailable', `a workspace needs git, which failed: ${stderr || shortMessage}`);
  }
}
