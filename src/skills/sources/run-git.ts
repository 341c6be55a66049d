import { execa } from 'execa';
import { formatDuration } from '../../base/duration.js';
import { RayError } from '../../base/error.js';
import { withoutPassword } from './source.js';

export interface GitOptions {
  /** Names the repository in messages. */
  label: string;
  timeoutMs: number;
  /** For a new repository. It can fetch only from one with the same. */
  hash: 'sha1' | 'sha256';
}

/** A git hook or alias that calls ray leaves these set, and they would point at the user's own repository. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|SHALLOW_FILE)$/;

/** Nobody is asked for a password. */
export async function runGit(args: string[], { label, timeoutMs, hash }: GitOptions): Promise<string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !REPOSITORY_VARIABLES.test(name) && name !== 'GIT_SSH_COMMAND',
  );
  const child = execa('git', ['-c', 'core.fsmonitor=false', '-c', 'maintenance.auto=false', ...args], {
    extendEnv: false,
    env: {
      ...Object.fromEntries(inherited),
      // Some failures are told apart by their words.
      LC_ALL: 'C',
      GIT_DEFAULT_HASH: hash,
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
  const cause = withoutPassword(stderr.split(/\r?\n/).find((line) => /^(?!warning:)\S/i.test(line)) ?? '').replace(
    /^fatal: /,
    '',
  );
  const advice = 'Check the name and the connection. For a private repository, log in with git first.';
  throw new RayError('unavailable', `${label}: git cannot fetch it (${cause}). ${advice}`);
}
