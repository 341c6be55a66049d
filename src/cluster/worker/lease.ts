import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../base/error.js';
import { makeFolder, PRIVATE_FILE, removeFile } from '../../store/files.js';

const POLL_MS = 500;
/** A poll, and the time that a process gets between SIGTERM and SIGKILL, with some to spare. */
const HANDOVER_MS = 3000;

export interface Holder {
  signal: AbortSignal;
  /** Another worker has begun the same step, so this one must end it. */
  onLost(): void;
}

/**
 * Keeps a step from running in two places. A worker that has lost the server cannot hear that its step has moved, so
 * each attempt writes its name in the shared directory, and ends once it finds another's there.
 */
export async function withLease<Result>(
  runFolder: string,
  stepId: string,
  { signal, onLost }: Holder,
  work: () => Promise<Result>,
): Promise<Result> {
  const path = join(runFolder, 'leases', stepId);
  const name = randomUUID();
  const contested = existsSync(path);
  makeFolder(join(runFolder, 'leases'));
  writeFileSync(path, name, { mode: PRIVATE_FILE });
  let over = false;
  const timer = setInterval(async () => {
    if (!(await isHeld(path, name)) && !over) onLost();
  }, POLL_MS);
  try {
    if (contested) await sleep(HANDOVER_MS, undefined, { signal });
    return await work();
  } finally {
    over = true;
    clearInterval(timer);
    // An attempt that was stopped may not have outwaited the one before it, so the next must wait too.
    if (!(contested && signal.aborted)) await giveUp(path, name);
  }
}

/** A mount that is away for a moment is no reason to end a step. */
function isHeld(path: string, name: string): Promise<boolean> {
  return readFile(path, 'utf8').then(
    (holder) => holder === name,
    (error: unknown) => !hasCode(error, 'ENOENT'),
  );
}

/** Never rejects, since the outcome is paid for. A lease left behind costs only a wait. */
async function giveUp(path: string, name: string): Promise<void> {
  try {
    if ((await readFile(path, 'utf8')) === name) removeFile(path);
  } catch {}
}
