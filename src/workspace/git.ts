// Runs the user's own git.
import { execa } from 'execa';
import { RayError } from '../base/error.js';
import type { Environment } from '../process/supervisor.js';
import { endTree } from '../process/tree.js';

/** Git sets these for a hook, and with them a run that a hook started would work on the hook's repository. */
const LOCATION: RegExp =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|(?:ALTERNATE_)?OBJECT_DIRECTOR\w+)$/;
const SETTINGS: string[] = [
  ...['core.hooksPath=/dev/null', 'maintenance.auto=false', 'gc.auto=0', 'submodule.recurse=false'],
  // A checkpoint must outlast a power cut, as the journal that names it does.
  ...['core.fsync=loose-object,reference', 'core.safecrlf=false', 'core.splitIndex=false'],
  'core.ignoreStat=false',
];
const MAX_REASON_CHARS = 4000;
/** Marks git, and its hooks and filters, with the folder that it was started in. */
const MARK = 'RAYMOND_GIT_IN';

export interface GitOptions {
  env?: Environment;
  input?: string;
  /** A file for stdout. */
  output?: string;
  /** These win over ray's own, which turn hooks off. */
  settings?: string[];
  /** Without ray's own settings, to learn the user's. */
  plain?: boolean;
  /** For a change to what the user's checkout depends on: git finishes it even if ray is killed. */
  mustFinish?: true | HeldLock;
  /** Ends git and its hooks. Only for a worktree in which no other git is at work. */
  signal?: AbortSignal;
}

/** Keeps a lock for as long as a child lives, even if ray dies first. */
export type HeldLock = (childPid: number) => void;

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

export function withoutGitLocation(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION.test(name)));
}

export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { env, input = '', output, settings = [], plain, mustFinish, signal } = options;
  signal?.throwIfAborted();
  const flags = [...(plain ? [] : SETTINGS), ...settings].flatMap((setting) => ['-c', setting]);
  const child = execa('git', ['-C', cwd, ...flags, ...args], {
    ...{ input, reject: false, extendEnv: false, cleanup: !mustFinish, windowsHide: true },
    env: { ...withoutGitLocation(process.env), ...env, [MARK]: `[${cwd}]` },
    detached: mustFinish !== undefined && process.platform !== 'win32',
    stdout: output ? { file: output } : 'pipe',
    buffer: { stdout: !output },
  });
  if (child.pid !== undefined && typeof mustFinish === 'function') mustFinish(child.pid);
  let ending: Promise<number> | undefined;
  const end = (): void => {
    ending = endGitIn(cwd);
  };
  signal?.addEventListener('abort', end);
  const result = await child;
  signal?.removeEventListener('abort', end);
  await ending;
  if (result.code === 'ENOENT') {
    throw new RayError('unavailable', 'a workspace needs git, which is not on the PATH. Install git 2.38 or later.');
  }
  return {
    code: result.exitCode ?? -1,
    stdout: result.stdout ?? '',
    stderr: result.stderr || (result.shortMessage ?? ''),
  };
}

/** Ends the git that a killed ray left at work in a worktree. */
export function endGitIn(worktree: string): Promise<number> {
  return endTree({ mark: `${MARK}=[${worktree}]`, leaders: [] });
}

/** Its stdout, without the last newline. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.code === 0) return result.stdout;
  throw gitFailure(cwd, args, result);
}

/** Nothing if git fails, for a question whose answer may be "there is none". */
export async function askGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  const { code, stdout } = await tryGit(cwd, args, options);
  return code === 0 ? stdout : undefined;
}

export function gitFailure(cwd: string, [command]: string[], { stderr }: GitResult): RayError {
  return new RayError(
    'unavailable',
    `git ${command} failed in ${cwd}:\n${reasonIn(stderr)}\nMend that, then try again.`,
  );
}

export function reasonIn(output: string): string {
  return output.trim().slice(-MAX_REASON_CHARS);
}

/** The items of an output that `-z` asked for. */
export function itemsOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

export function listNames(names: string[]): string {
  return names.slice(0, 50).join(', ') + (names.length > 50 ? ` and ${names.length - 50} more` : '');
}
