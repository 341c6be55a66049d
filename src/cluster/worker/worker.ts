import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DefaultLogger,
  type LogEntry,
  NativeConnection,
  Runtime,
  Worker,
  type WorkflowBundle,
} from '@temporalio/worker';
import { messageOf } from '../../base/error.js';
import { type Claim, claimRun } from '../../runner/local/owned-run.js';
import { hashOf } from '../../steps/paths.js';
import type { Places } from '../../store/places.js';
import { sweepMarks } from '../changes.js';
import { referenceCodec } from '../codec.js';
import { connect, unreachable } from '../connect.js';
import { stepQueueOf } from '../contract.js';
import { Shared } from '../shared.js';
import type { Target } from '../target.js';
import { journalActivities } from './journal.js';
import { startReaper } from './reaper.js';
import { Slots } from './slots.js';
import { Steps } from './steps.js';
import { workflowCode } from './workflow-code.js';

const CHORES_MS = 10_000;
/** Following a step costs nothing but a timer, and must never wait for a slot. */
const MAX_FOLLOWERS = 10_000;
/** How long a worker that is stopping stays, so that workflows can collect their interrupted steps. */
const FAREWELL_MS = 500;

export interface WorkerOptions {
  /** How many steps run at once. */
  slots: number;
  /** How long this worker may be silent before its agents move to another. */
  lostAfterMs: number;
  signal: AbortSignal;
  say(message: string): void;
}

interface Setting {
  target: Target;
  places: Places;
  shared: Shared;
  workflowBundle: WorkflowBundle;
}

export async function runWorker(target: Target, places: Places, options: WorkerOptions): Promise<void> {
  await (await connect(target)).close();
  const shared = new Shared(places.state, target.namespace);
  const logger = new DefaultLogger('WARN', (entry) => log(entry, options.say));
  const workflowBundle = await workflowCode(logger);
  const telemetryOptions = { logging: { filter: { core: 'ERROR' as const }, forward: {} } };
  const runtime = Runtime.install({ logger, telemetryOptions, shutdownSignals: [] });
  try {
    await poll({ target, places, shared, workflowBundle }, options);
  } finally {
    // Its threads would keep the process alive after an error.
    await runtime.shutdown();
  }
}

/** Polls three queues: the workflows and their journals, steps that have no host yet, and this worker's own. */
async function poll({ target, places, shared, workflowBundle }: Setting, options: WorkerOptions): Promise<void> {
  const { signal, say } = options;
  const connection = await NativeConnection.connect(target.options).catch((error: unknown) => {
    throw unreachable(target, error);
  });
  const { name, folder, claim } = await claimName(places);
  const host = { host: `${shared.queue}-${name}`, patienceMs: options.lostAfterMs };
  const slots = new Slots(options.slots);
  const reaper = startReaper();
  const steps = new Steps(host, shared.store, slots, { places, folder, reaper });
  const dataConverter = { payloadCodecs: [referenceCodec(shared)] };
  const common = { connection, dataConverter, namespace: target.namespace, identity: name, shutdownForceTime: 10_000 };
  const unused = { type: 'fixed-size', numSlots: 2 } as const;
  // An outbox for each worker, since no host can tell whether another's deliverer is alive.
  const own = { ...places, state: join(shared.folder, 'notifications', name) };
  const workers = await Promise.all([
    Worker.create({
      ...{ ...common, workflowBundle, taskQueue: shared.queue, activities: journalActivities(shared.store, own) },
      // This long, a run waits for the worker that has it in memory.
      stickyQueueScheduleToStartTimeout: '2s',
    }),
    Worker.create({
      ...{ ...common, taskQueue: stepQueueOf(shared.queue), activities: steps.activities() },
      maxConcurrentActivityTaskPolls: 2,
      tuner: {
        activityTaskSlotSupplier: slots.supplier(),
        ...{ workflowTaskSlotSupplier: unused, localActivityTaskSlotSupplier: unused, nexusTaskSlotSupplier: unused },
      },
    }),
    Worker.create({
      ...{ ...common, taskQueue: host.host, activities: steps.activities() },
      maxConcurrentActivityTaskExecutions: MAX_FOLLOWERS,
    }),
  ]);
  const chores = setInterval(() => {
    steps.endAbandoned();
    try {
      sweepMarks(shared.store);
    } catch (error) {
      say(messageOf(error));
    }
  }, CHORES_MS);
  const running = workers.map((worker) => worker.run());
  say(`worker ${name} is ready: ${options.slots} steps at once, for the runs in ${shared.folder}`);
  try {
    if (!signal.aborted) await Promise.race([once(signal, 'abort'), ...running]);
  } finally {
    clearInterval(chores);
    stop(workers[1]);
    await steps.close();
    await sleep(FAREWELL_MS);
    for (const worker of workers) stop(worker);
    await Promise.allSettled(running);
    reaper.close();
    claim.ownership.release();
    await connection.close().catch(() => {});
  }
}

/** The first name that no live worker of this user has. A restarted worker so gets its agents back. */
async function claimName(places: Places): Promise<{ name: string; folder: string; claim: Claim }> {
  for (let number = 1; ; number += 1) {
    const name = `${hostname()}-${hashOf(places.cache).slice(0, 4)}-${number}`;
    const folder = join(places.cache, 'workers', name);
    const claim = await claimRun(folder);
    if (!claim) continue;
    rmSync(join(folder, 'scratch'), { recursive: true, force: true });
    return { name, folder, claim };
  }
}

function stop(worker: Worker): void {
  if (worker.getState() === 'RUNNING') worker.shutdown();
}

function log({ message, meta }: LogEntry, say: (message: string) => void): void {
  // Two of the three pollers have no workflows, by design.
  if (message.startsWith('No workflows registered')) return;
  const details = [meta?.workflowId, meta?.error && messageOf(meta.error)].filter(Boolean);
  say([message, ...details].join(': '));
}
