import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RayError } from '../../base/error.js';
import { didYouMean } from '../../language/states/suggest.js';
import { type GitOptions, runGit } from './run-git.js';
import type { GitSource } from './source.js';

export interface Checkout {
  /** The files, with no `.git` among them. */
  tree: string;
  commit: string;
  /** As given, unless its path began with the rest of a branch's name. */
  source: GitSource;
  /** Their paths. Each is an empty folder in `tree`. */
  submodules: string[];
  /** The commits, newest first. Whole only if it was asked for. */
  history(): Promise<Change[]>;
}

export interface Change {
  author: string;
  date: string;
  paths: string[];
}

type Git = (...args: string[]) => Promise<string>;

const FETCH: string[] = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules'];
const NO_SUCH_REF = /couldn't find remote ref|unadvertised object|not our ref/i;

/** Checks a repository out in `scratch`. No hook, filter or submodule runs. */
export async function checkOut(
  given: GitSource,
  scratch: string,
  { timeoutMs, history = false, hash = 'sha1' }: { timeoutMs: number; history?: boolean; hash?: GitOptions['hash'] },
): Promise<Checkout> {
  const [gitDir, tree] = [join(scratch, 'git'), join(scratch, 'tree')];
  const place = ['-c', `core.hooksPath=${join(scratch, 'no-hooks')}`, `--git-dir=${gitDir}`];
  const git: Git = (...args: string[]) => runGit([...place, ...args], { label: given.label, timeoutMs, hash });
  await prepare(git, gitDir, given.url);
  let fetched: Pick<Checkout, 'commit' | 'source'>;
  try {
    fetched = await fetchRevision(git, given, history ? '--filter=blob:none' : '--depth=1');
  } catch (error) {
    if (hash === 'sha256' || !messageOf(error).includes('mismatched algorithms')) throw error;
    rmSync(gitDir, { recursive: true });
    return checkOut(given, scratch, { timeoutMs, history, hash: 'sha256' });
  }
  const { commit, source } = fetched;
  mkdirSync(tree);
  await git(`--work-tree=${tree}`, 'checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', commit);
  const entries = (await git('ls-tree', '-r', '-d', '-z', '--full-tree', commit)).split('\0');
  const submodules = entries.flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? []);
  const log = ['-c', 'core.quotePath=false', 'log', '--no-show-signature', '--no-renames', '--name-only'];
  const changes = async (): Promise<Change[]> => parseLog(await git(...log, '--format=%x00%an%n%aI', commit));
  return { tree, commit, source, submodules, history: changes };
}

async function prepare(git: Git, gitDir: string, url: string): Promise<void> {
  await git('init', '--quiet', '--bare', '--template=');
  mkdirSync(join(gitDir, 'info'), { recursive: true });
  // Overrides the repository's own attributes, so that the files are the same bytes everywhere.
  writeFileSync(join(gitDir, 'info', 'attributes'), '* -filter -text -ident -working-tree-encoding\n');
  await git('remote', 'add', '--', 'origin', url);
  const { GIT_SSH_COMMAND, GIT_SSH = 'ssh' } = process.env;
  const ssh = GIT_SSH_COMMAND || (await git('config', `--default=${GIT_SSH}`, '--get', 'core.sshCommand'));
  // ssh asks on the terminal itself, whatever git is told.
  if (ssh !== GIT_SSH || ssh === 'ssh')
    await git('config', 'core.sshCommand', ssh.replace(/^\S*\bssh(?= |$)/, '$& -o BatchMode=yes'));
}

async function fetchRevision(git: Git, source: GitSource, depth: string): Promise<Pick<Checkout, 'commit' | 'source'>> {
  const { label, path, ref = 'HEAD' } = source;
  const commitOf = (name: string): Promise<string> => git('rev-parse', '--verify', `${name}^{commit}`);
  try {
    await git(...FETCH, depth, '--', 'origin', ref);
    return { commit: await commitOf('FETCH_HEAD'), source };
  } catch (error) {
    if (!NO_SUCH_REF.test(messageOf(error))) throw error;
  }
  const listed = await git('ls-remote', '--refs', '--heads', '--tags', 'origin');
  const names = [...listed.matchAll(/\trefs\/\w+\/(.*)/g)].map(([, name = '']) => name);
  // A browser's address does not show where the branch feature/x ends and the path begins.
  const whole = `${ref}/${path}/`;
  const longer = names.find((name) => name.length > ref.length && whole.startsWith(`${name}/`));
  if (longer) return fetchRevision(git, { ...source, ref: longer, path: whole.slice(longer.length + 1, -1) }, depth);
  // No server looks up a shortened id, and some send no commit by its id at all.
  if (/^[0-9a-f]{4,64}$/i.test(ref)) {
    await git(...FETCH, '--filter=blob:none', 'origin', 'refs/heads/*:refs/all/heads/*', 'refs/tags/*:refs/all/tags/*');
    const commit = await commitOf(ref).catch(() => undefined);
    if (commit) return { commit, source };
  }
  const lack = source.ref ? `no branch, tag or commit ${ref}.` : 'no default branch. Add #BRANCH, if it has any.';
  throw new RayError('not_found', `${label} has ${lack}${didYouMean(ref, names)}`);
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
