import { removePrivateFolder } from './private-folder.js';
// Starts processes with a mark in their environment, by which they and their descendants can be found and ended.

import { type ChildProcess, spawn } from 'node:child_process';
import { isDirectory } from '../base/files.js';
import { exists, identify, liveness, ownIdentity, type ProcessIdentity } from './identity.js';
import type { Ending, Launch, Supervisor } from './supervisor.js';
import { endTree } from './tree.js';
import { watch } from './watch.js';

export interface SupervisorOptions {
  /** Marks every process that this supervisor starts, and their descendants. It must be unique on this machine. */
  token: string;
  /** For recording, so that `endLineage` also finds a child that cleared its environment. */
  onSpawn?(identity: ProcessIdentity): void;
}

/**
 * The variable that holds the marks. Each supervisor appends its own, so an outer run finds a nested run's processes.
 */
const LINEAGE: string = 'RAYMOND_LINEAGE';
const INTERRUPT_MS: number = 1500;
const windows: boolean = process.platform === 'win32';
let launches: number = 0;

export function createSupervisor({ token, onSpawn }: SupervisorOptions): Supervisor {
  const lineage = markOf(token);
  const leaders = new Map<number, ChildProcess>();
  let used = false;

  async function run(launch: Launch): Promise<Ending> {
    if (launch.signal.aborted) return { how: 'aborted', stderrTail: '' };
    const mark = `${lineage}${process.pid}-${++launches}]`;
    let child: ChildProcess;
    try {
      child = windows ? await startOnWindows(launch, mark) : start(spawn, launch, mark);
    } catch (error) {
      return notStarted(launch, error);
    }
    let failure: unknown;
    const failed = new Promise((done) =>
      child.on('error', (error) => {
        failure ??= error;
        done(error);
      }),
    );
    const { pid } = child;
    if (pid === undefined) return notStarted(launch, await failed);
    used = true;
    leaders.set(pid, child);
    const end = async (): Promise<void> => {
      if (launch.interruptFirst && !windows) await interrupt(child);
      await endTree({ mark, leaders: [pid] });
    };
    const watched = watch(child, launch, end);
    try {
      onSpawn?.(identify(pid));
    } catch {
      // The mark finds it without the record, and a full disk is reported by whatever writes next.
    }
    const ending = await watched;
    if (windows || !exists(-pid)) leaders.delete(pid);
    // On Windows a missing program shows only once cmd.exe has looked for it.
    return windows && failure ? notStarted(launch, failure) : ending;
  }

  async function endAll(): Promise<void> {
    if (!used) return;
    // Once a group leader has exited, a process with its id is an unrelated one.
    const ours = [...leaders].filter(([pid, child]) => (child.exitCode ?? child.signalCode) === null || !exists(pid));
    await endTree({ mark: lineage, leaders: ours.map(([pid]) => pid), since: Number(ownIdentity().started) });
  }

  return { run, endAll };
}

/** Ends what a dead owner left running. Returns how many processes there were. */
export function endLineage(token: string, known: ProcessIdentity[]): Promise<number> {
  const alive = known.filter((identity) => liveness(identity) === 'alive');
  return endTree({ mark: markOf(token), leaders: alive.map(({ pid }) => pid) }).finally(() =>
    removePrivateFolder(token),
  );
}

function markOf(token: string): string {
  return `[${encodeURIComponent(token)}:`;
}

function start(spawner: typeof spawn, launch: Launch, mark: string): ChildProcess {
  const { command, args, shell, cwd, env, stdin } = launch;
  return spawner(command, args, {
    cwd,
    shell,
    env: { ...env, [LINEAGE]: (env[LINEAGE] ?? process.env[LINEAGE] ?? '') + mark },
    stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    // On Unix this makes a process group; on Windows it would open a console.
    detached: !windows,
    windowsHide: true,
  });
}

/** Only cmd.exe can start a batch file, such as npm's shims, and it needs arguments escaped in its own way. */
async function startOnWindows(launch: Launch, mark: string): Promise<ChildProcess> {
  const { default: crossSpawn } = await import('cross-spawn');
  return start(crossSpawn as typeof spawn, launch, mark);
}

function interrupt(child: ChildProcess): Promise<void> {
  return new Promise((done) => {
    setTimeout(done, INTERRUPT_MS).unref();
    child.once('exit', () => done()).kill('SIGINT');
  });
}

function notStarted({ command, cwd }: Launch, error: unknown): Ending {
  const { code = 'UNKNOWN', message } = error as NodeJS.ErrnoException;
  const ending = (code: string, message: string): Ending => ({ how: 'not-started', code, message, stderrTail: '' });
  // The system reports a missing directory just as it does a missing program.
  if (!isDirectory(cwd)) return ending('ENOCWD', `the working directory ${cwd} does not exist`);
  if (code === 'ENOENT') return ending(code, `${command} was not found`);
  if (code === 'EACCES') return ending(code, `no permission to run ${command} in ${cwd}`);
  if (code === 'E2BIG') return ending(code, `the arguments and environment of ${command} are too large for the system`);
  // Node's own message quotes the value, which may be a secret.
  if (code === 'ERR_INVALID_ARG_VALUE' && command !== '') {
    const holder = /'(.+?)' must be/.exec(message)?.[1] ?? 'an argument or variable';
    return ending(code, `${command} cannot be started, because ${holder} holds a NUL character`);
  }
  return ending(code, `${command} cannot be started: ${message}`);
}
