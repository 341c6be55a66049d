// The two ways in. Neither loads a Temporal package until it is called.
import type { Engine } from '../runner/engine/engine.js';
import type { Places } from '../store/places.js';
import { LazyClient } from './client/lazy-client.js';
import { findTarget, withSdk } from './target.js';
import type { WorkerOptions } from './worker/worker.js';

/** Runs that a Temporal server drives. `places.state` is the directory shared with the workers. */
export async function openCluster(address: string, places: Places, warn: (message: string) => void): Promise<Engine> {
  const target = await findTarget(address);
  const { ClusterEngine } = await import('./client/cluster-engine.js');
  return new ClusterEngine(await LazyClient.open(target, places.state, warn), warn);
}

/** Executes steps until `options.signal` aborts. */
export async function work(address: string, places: Places, options: WorkerOptions): Promise<void> {
  const target = await findTarget(address);
  const { runWorker } = await withSdk(() => import('./worker/worker.js'));
  await runWorker(target, places, options);
}
