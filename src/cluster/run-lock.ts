// Keeps requests and workers away from a run while a client imports over it, exports it or removes it.
import { dirname, join } from 'node:path';
import { liveness, ownIdentity } from '../process/identity.js';
import { isOwned, takeOwnership } from '../store/ownership.js';
import type { Store } from '../store/store.js';

/** Gives the function that unlocks the run, or nothing if another has locked it. */
export function lockRun(store: Store, runId: string): (() => void) | undefined {
  const ownership = takeOwnership(folderOf(store, runId), { identity: ownIdentity(), token: 'lock' }, liveness);
  ownership?.forgetDead();
  return ownership?.release;
}

export function isLocked(store: Store, runId: string): boolean {
  return isOwned(folderOf(store, runId), liveness);
}

/** Outside the run's folder, which an import replaces. */
function folderOf(store: Store, runId: string): string {
  return join(dirname(store.runs), 'locks', runId);
}
