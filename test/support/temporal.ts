// Real Temporal servers and workers. The global set-up uses this too, so it must not import Vitest.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

type Env = Record<string, string | undefined>;

/** The optional packages are installed with the tests, where ray does not look by itself. */
export const NODE_PATH = fileURLToPath(new URL('../node_modules', import.meta.url));
const RAY = fileURLToPath(new URL('../../bin/ray.cjs', import.meta.url));

const TUNING = [
  // A new execution after very few events, so that every test crosses several, without the second between two.
  'limit.historyCount.suggestContinueAsNew=50',
  'history.workflowIdReuseMinimalInterval="0s"',
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
];

export interface Process {
  child: ChildProcess;
  /** Rejects if the process exits first. */
  ready: Promise<void>;
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** A server on loopback, with its database in `root`. */
export function launchServer(root: string, port: number): Process {
  const place = ['--ip', '127.0.0.1', '--port', String(port), '--db-filename', join(root, 'temporal.db')];
  const tuning = TUNING.flatMap((setting) => ['--dynamic-config-value', setting]);
  const args = ['server', 'start-dev', '--headless', '--sqlite-pragma', 'synchronous=OFF', ...place, ...tuning];
  const env = { PATH: process.env.PATH, HOME: root, GOGC: '400', GOMAXPROCS: '1' };
  return launch('temporal', args, env, /Server: +\S+:\d+/);
}

export function launchWorker(args: string[], env: Env): Process {
  const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
  return launch(process.execPath, [RAY, 'worker', ...args], { PATH, ...env }, /is ready/);
}

/** What a client or a worker needs to use the server at `address` with the state directory `stateDir`. */
export function clusterEnv(address: string, stateDir: string): Env {
  return { NODE_PATH, RAYMOND_TEMPORAL: address, RAYMOND_STATE_DIR: stateDir };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function launch(command: string, args: string[], env: Env, readyLine: RegExp): Process {
  mkdirSync(env.HOME, { recursive: true });
  const child = spawn(command, args, { cwd: env.HOME, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const exit = once(child, 'exit');
  let output = '';
  const ready = new Promise<void>((resolve, reject) => {
    const read = (text) => {
      output += text;
      if (readyLine.test(output)) resolve();
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', read);
    exit.then(() => reject(new Error(`${command} ${args.join(' ')} has exited:\n${output}`)), reject);
  });
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    await exit;
  };
  return { child, ready, output: () => output, stop };
}
