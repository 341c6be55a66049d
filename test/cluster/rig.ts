import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { WorkflowHandle } from '@temporalio/client';
import type { History } from '@temporalio/common/lib/proto-utils.js';
import { afterAll, beforeAll, vi } from 'vitest';
import { program } from '../support/programs.js';
import { type Files, rayBin, repository, Sandbox } from '../support/sandbox.js';

export const temporal = program('temporal');
/** The optional packages are installed with the tests, where ray does not look by itself. */
export const NODE_PATH = join(repository, 'test', 'node_modules');

const PATIENCE = { timeout: 100_000, interval: 50 };
const TUNING = [
  // A new execution after very few events, so that every test crosses several, without the second between two.
  'limit.historyCount.suggestContinueAsNew=50',
  'history.workflowIdReuseMinimalInterval="0s"',
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
];

export interface Process {
  child: ChildProcess;
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** One cluster with one worker, for all the tests of a file. */
export function useCluster(): Cluster {
  const cluster = new Cluster();
  beforeAll(async () => {
    await cluster.start();
    await cluster.worker('a');
  });
  afterAll(() => cluster.stop());
  return cluster;
}

/** A real Temporal server on loopback, with a shared directory and whatever workers a test adds. */
export class Cluster {
  readonly root = join(realpathSync(tmpdir()), `ray-cluster-${randomUUID().slice(0, 8)}`);
  readonly folder = join(this.root, 'shared', 'cluster', 'default');
  private readonly processes: Process[] = [];
  private server: Process;
  private port: number;

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  get env() {
    return { NODE_PATH, RAYMOND_TEMPORAL: this.address, RAYMOND_STATE_DIR: join(this.root, 'shared') };
  }

  async start(): Promise<void> {
    mkdirSync(this.root, { recursive: true });
    this.port ??= await freePort();
    const place = ['--ip', '127.0.0.1', '--port', String(this.port), '--db-filename', join(this.root, 'temporal.db')];
    const tuning = TUNING.flatMap((setting) => ['--dynamic-config-value', setting]);
    const args = ['server', 'start-dev', '--headless', '--sqlite-pragma', 'synchronous=OFF', ...place, ...tuning];
    this.server = await this.launch(
      temporal,
      args,
      { HOME: this.root, GOGC: '400', GOMAXPROCS: '1' },
      /Server: +\S+:\d+/,
    );
  }

  async restart(): Promise<void> {
    await this.server.stop('SIGKILL');
    await this.start();
  }

  /** Each name has a HOME of its own. */
  worker(name: string, args: string[] = [], env: Sandbox['env'] = {}): Promise<Process> {
    const HOME = join(this.root, name);
    mkdirSync(HOME, { recursive: true });
    const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
    const all = { PATH, ...this.env, ...env, HOME, WORKER: name };
    return this.launch(process.execPath, [rayBin, 'worker', ...args], all, /is ready/);
  }

  /** What Temporal has recorded of each of a run's executions, oldest first. */
  histories(runId: string): Promise<History[]> {
    return this.withWorkflow(runId, async (handleOf) => {
      const histories: History[] = [];
      for (let execution: string | undefined; execution !== ''; ) {
        histories.unshift(await handleOf(execution).fetchHistory());
        execution = histories[0].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId ?? '';
      }
      return histories;
    });
  }

  async terminate(runId: string): Promise<void> {
    await this.withWorkflow(runId, (handleOf) => handleOf().terminate());
  }

  sandbox(files: Files): Sandbox {
    const box = new Sandbox(files);
    Object.assign(box.env, this.env);
    return box;
  }

  async stop(): Promise<void> {
    await Promise.all(this.processes.map((each) => each.stop('SIGKILL')));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  private async withWorkflow<Result>(
    runId: string,
    use: (handleOf: (execution?: string) => WorkflowHandle) => Promise<Result>,
  ): Promise<Result> {
    const { Client, Connection } = await import('@temporalio/client');
    const connection = await Connection.connect({ address: this.address });
    const queue = `ray-${readFileSync(join(this.folder, 'id'), 'utf8').trim()}`;
    const { workflow } = new Client({ connection });
    return use((execution) => workflow.getHandle(`${queue}/${runId}`, execution)).finally(() => connection.close());
  }

  private async launch(command: string, args: string[], env: Sandbox['env'], ready: RegExp): Promise<Process> {
    const child = spawn(command, args, { cwd: this.root, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const exit = once(child, 'exit');
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
      child.kill(signal);
      await exit;
    };
    this.processes.push({ child, output: () => output, stop });
    await vi.waitUntil(() => ready.test(output) || child.exitCode !== null, PATIENCE);
    if (child.exitCode !== null) throw new Error(`${command} ${args.join(' ')} has exited:\n${output}`);
    return { child, output: () => output, stop };
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
