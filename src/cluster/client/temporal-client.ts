import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type Connection, WithStartWorkflowOperation, WorkflowNotFoundError } from '@temporalio/client';
import { RayError, reasonOf } from '../../base/error.js';
import { referenceCodec } from '../codec.js';
import { connect, statusOf, unreachable } from '../connect.js';
import { type Order, type Reply, UPDATE, WORKFLOW_TYPE } from '../contract.js';
import { Shared } from '../shared.js';
import type { Target } from '../target.js';

const SILENCE_MS = 5000;
/** A worker's poll lasts a minute, and the server goes on listing a dead one for several. */
const POLLER_LIFE_MS = 75_000;
/** An order that is under way gets this long after an interrupt, so that the caller can halt what it began. */
const LAST_CHANCE_MS = 2000;
const MAX_TRIES = 5;
/** The gRPC codes of an update that met its execution's end, or outlasted a long poll: deadline, not found, aborted. */
const PASSING: number[] = [4, 5, 10];
const RESOURCE_EXHAUSTED = 8;
const UNAVAILABLE = 14;
const BUSY_WAIT_MS = 500;

/** A client's connection to the Temporal workflows of one shared directory. */
export class TemporalClient {
  private readonly client: Client;
  private lastWarning = '';
  private closed = false;

  static async open(target: Target, stateDir: string, warn: (message: string) => void): Promise<TemporalClient> {
    const connection = await connect(target);
    try {
      return new TemporalClient(connection, target, new Shared(stateDir, target.namespace), warn);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  private constructor(
    private readonly connection: Connection,
    private readonly target: Target,
    private readonly shared: Shared,
    private readonly warn: (message: string) => void,
  ) {
    const dataConverter = { payloadCodecs: [referenceCodec(shared)] };
    this.client = new Client({ connection, namespace: target.namespace, dataConverter });
  }

  /** Resolves once Temporal has recorded the order and what became of it. Waits for a worker if there is none. */
  async send(runId: string, order: Order, signal?: AbortSignal): Promise<Reply> {
    const updateId = randomUUID();
    const attempt = (): Promise<Reply> => this.update(runId, order, updateId);
    const wayOut = `Go on with: ray --resume ${runId}. An answer can be sent again; with an ask id that is safe.`;
    const silence = setTimeout(() => this.lastWarning || this.warnOfNoWorker('has answered yet'), SILENCE_MS);
    const cutOff = new AbortController();
    const cutOffSoon = (): void => void setTimeout(() => cutOff.abort(), LAST_CHANCE_MS).unref();
    signal?.addEventListener('abort', cutOffSoon);
    try {
      for (let tries = 1; !signal?.aborted; ) {
        try {
          return await this.connection.withAbortSignal(cutOff.signal, attempt);
        } catch (error) {
          if (isBusy(error) && !this.closed) {
            // At random, so that those who were turned away together do not come back together.
            await sleep(Math.random() * BUSY_WAIT_MS);
            continue;
          }
          const passing = error instanceof WorkflowNotFoundError || PASSING.includes(statusOf(error) ?? 0);
          if (!signal?.aborted && (!passing || tries === MAX_TRIES)) throw unreachable(this.target, error, wayOut);
          tries += 1;
        }
      }
      throw new RayError(
        'conflict',
        `interrupted before a worker answered, though one may still take the request. ${wayOut}`,
      );
    } finally {
      clearTimeout(silence);
      signal?.removeEventListener('abort', cutOffSoon);
    }
  }

  /** Whether the run has a Temporal workflow that has not closed. */
  async isOpen(runId: string): Promise<boolean> {
    try {
      const { status } = await this.client.workflow.getHandle(this.shared.workflowIdOf(runId)).describe();
      return status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw unreachable(this.target, error);
    }
  }

  async terminate(runId: string): Promise<void> {
    try {
      await this.client.workflow.getHandle(this.shared.workflowIdOf(runId)).terminate('The run was removed.');
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw unreachable(this.target, error);
    }
  }

  /** Says on stderr why nothing is happening, if the server knows. Never rejects. */
  async checkWorkers(): Promise<void> {
    try {
      const { pollers } = await this.connection.withDeadline(Date.now() + SILENCE_MS, () =>
        this.connection.workflowService.describeTaskQueue({
          namespace: this.target.namespace,
          taskQueue: { name: this.shared.queue },
        }),
      );
      const since = (Date.now() - POLLER_LIFE_MS) / 1000;
      if (pollers.some(({ lastAccessTime }) => Number(lastAccessTime?.seconds) > since)) this.lastWarning = '';
      else this.warnOfNoWorker('is polling');
    } catch {
      this.warnOnce(`the Temporal server at ${this.target.address} does not answer. The run goes on when it is back.`);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.connection.close();
  }

  private update(runId: string, order: Order, updateId: string): Promise<Reply> {
    const startWorkflowOperation = new WithStartWorkflowOperation<(runId: string) => Promise<void>>(WORKFLOW_TYPE, {
      workflowId: this.shared.workflowIdOf(runId),
      taskQueue: this.shared.queue,
      args: [runId],
      // Time for a busy worker to replay a history.
      workflowTaskTimeout: '30s',
      workflowIdConflictPolicy: 'USE_EXISTING',
    });
    return this.client.workflow.executeUpdateWithStart(UPDATE, { args: [order], updateId, startWorkflowOperation });
  }

  private warnOfNoWorker(what: string): void {
    const wayOut = `Start one that shares ${this.shared.folder}: ray worker --temporal ${this.target.address}`;
    this.warnOnce(`no worker ${what}, so the run waits. ${wayOut}`);
  }

  private warnOnce(message: string): void {
    if (message !== this.lastWarning && !this.closed) this.warn(message);
    this.lastWarning = message;
  }
}

/** The server is there but cannot take the update yet: too many are in flight, or it dropped those that were waiting. */
function isBusy(error: unknown): boolean {
  const reason = reasonOf(error);
  // gRPC has the same code for a message that is too large.
  if (statusOf(error) === RESOURCE_EXHAUSTED) return !reason.includes('larger than max');
  return statusOf(error) === UNAVAILABLE && reason.includes('update was aborted');
}
