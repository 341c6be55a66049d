import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { formatDuration } from '../../language/duration.js';
import { RayError } from '../../language/error.js';
import { type GitSource, withoutPassword } from './source.js';

export interface Checkout {
  /** The files, with no `.git` among them. */
  tree: string;
  commit: string;
  /** The commits, newest first. Whole only if it was asked for. */
  history(): Promise<Change[]>;
}

export interface Change {
  author: string;
  date: string;
  paths: string[];
}

/** A git hook or alias that calls ray leaves these set, and they would point at the user's own repository. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|SHALLOW_FILE)$/;

/** Checks a repository out in `scratch`. No hook, filter or submodule runs, and nobody is asked for a password. */
export async function checkOut(
  source: GitSource,
  scratch: string,
  { timeoutMs, history = false }: { timeoutMs: number; history?: boolean },
): Promise<Checkout> {
  const [gitDir, tree] = [join(scratch, 'git'), join(scratch, 'tree')];
  const git = (...args: string[]): Promise<string> =>
    runGit(['-c', `core.hooksPath=${join(scratch, 'no-hooks')}`, `--git-dir=${gitDir}`, ...args], source, timeoutMs);
  await git('init', '--quiet', '--bare', '--template=');
  mkdirSync(join(gitDir, 'info'), { recursive: true });
  mkdirSync(tree);
  // Overrides the repository's own attributes, so that the files are the same bytes everywhere.
  writeFileSync(join(gitDir, 'info', 'attributes'), '* -filter -text -ident -working-tree-encoding\n');
  await git('remote', 'add', '--', 'origin', source.url);
  const { GIT_SSH_COMMAND, GIT_SSH = 'ssh' } = process.env;
  const ssh = GIT_SSH_COMMAND || (await git('config', `--default=${GIT_SSH}`, '--get', 'core.sshCommand'));
  // ssh asks on the terminal itself, whatever git is told.
  if (ssh !== GIT_SSH || ssh === 'ssh')
    await git('config', 'core.sshCommand', ssh.replace(/^\S*\bssh(?= |$)/, '$& -o BatchMode=yes'));
  const depth = history ? '--filter=blob:none' : '--depth=1';
  await git('fetch', '--quiet', '--no-tags', '--no-recurse-submodules', depth, '--', 'origin', source.ref ?? 'HEAD');
  const commit = await git('rev-parse', '--verify', 'FETCH_HEAD^{commit}');
  await git(`--work-tree=${tree}`, 'checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', commit);
  const log = ['log', '--no-show-signature', '--no-renames', '--name-only', '--format=%x00%an%n%aI'];
  return { tree, commit, history: async () => parseLog(await git('-c', 'core.quotePath=false', ...log, commit)) };
}

async function runGit(args: string[], { label }: GitSource, timeoutMs: number): Promise<string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !REPOSITORY_VARIABLES.test(name) && name !== 'GIT_SSH_COMMAND',
  );
  const child = execa('git', ['-c', 'core.fsmonitor=false', '-c', 'maintenance.auto=false', ...args], {
    extendEnv: false,
    env: {
      ...Object.fromEntries(inherited),
      GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
      GIT_TERMINAL_PROMPT: '0',
      GIT_ASKPASS: '',
      GCM_INTERACTIVE: 'never',
      SSH_ASKPASS_REQUIRE: 'never',
      // Ending git does not end its HTTP helper, which has to give up by itself.
      GIT_HTTP_LOW_SPEED_LIMIT: '1',
      GIT_HTTP_LOW_SPEED_TIME: String(Math.ceil(timeoutMs / 1000) + 1),
    },
    stdin: 'ignore',
    timeout: timeoutMs,
    reject: false,
  });
  // Helpers that outlive git would hold its pipes open.
  child.on('exit', (_code, signal) => {
    if (signal) for (const stream of [child.stdout, child.stderr]) stream.destroy();
  });
  const { failed, timedOut, code, stdout, stderr } = await child;
  if (!failed) return stdout;
  if (code === 'ENOENT') throw new RayError('unavailable', `${label}: git is not installed. Install it, or use a zip.`);
  if (timedOut) {
    const advice = 'Try again, or raise timeout in [raymond.skills].';
    throw new RayError('unavailable', `${label}: git did not finish in ${formatDuration(timeoutMs)}. ${advice}`);
  }
  const cause = withoutPassword(stderr.trim().split('\n', 1)[0] ?? '').replace(/^fatal: /, '');
  const advice = 'Check the name and the connection. For a private repository, log in with git first.';
  throw new RayError('unavailable', `${label}: git cannot fetch it (${cause}). ${advice}`);
}

function parseLog(log: string): Change[] {
  return log
    .split('\0')
    .slice(1)
    .map((entry) => {
      const [author = '', date = '', ...paths] = entry.split('\n');
      return { author, date, paths: paths.filter(Boolean) };
    });
}
