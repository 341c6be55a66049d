import { randomUUID } from 'node:crypto';
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { WorkflowHandle } from '@temporalio/client';
import type { History } from '@temporalio/common/lib/proto-utils.js';
import { afterAll, beforeAll, inject } from 'vitest';
import { type Files, Sandbox } from '../support/sandbox.js';
import { clusterEnv, freePort, launchServer, launchWorker, type Process } from '../support/temporal.js';

/** The server that all tests share, if Temporal's CLI is installed. */
export const temporal = inject('temporal');

/** One cluster with one worker, for all the tests of a file. */
export function useCluster(): Cluster {
  const cluster = new Cluster();
  beforeAll(async () => {
    await cluster.worker('a');
  });
  afterAll(() => cluster.stop());
  return cluster;
}

/** A state directory and whatever workers a test adds, on the shared server unless `startOwnServer` is called. */
export class Cluster {
  readonly root = join(realpathSync(tmpdir()), `ray-cluster-${randomUUID().slice(0, 8)}`);
  readonly folder = join(this.root, 'shared', 'cluster', 'default');
  private readonly processes: Process[] = [];
  private server: Process;
  private port: number;

  get address(): string {
    return this.port ? `127.0.0.1:${this.port}` : temporal.address;
  }

  get env() {
    return clusterEnv(this.address, join(this.root, 'shared'));
  }

  async startOwnServer(): Promise<void> {
    this.port ??= await freePort();
    this.server = await this.track(launchServer(this.root, this.port));
  }

  async restart(): Promise<void> {
    await this.server.stop('SIGKILL');
    await this.startOwnServer();
  }

  /** Each name has a HOME of its own. */
  worker(name: string, args: string[] = [], env: Sandbox['env'] = {}): Promise<Process> {
    return this.track(launchWorker(args, { ...this.env, ...env, HOME: join(this.root, name), WORKER: name }));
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

  private async track(started: Process): Promise<Process> {
    this.processes.push(started);
    await started.ready;
    return started;
  }
}
