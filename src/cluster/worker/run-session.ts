import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { StepRequest } from '../../machine/step.js';
import type { ProcessIdentity } from '../../process/identity.js';
import { createSupervisor } from '../../process/lineage.js';
import { StepExecutor } from '../../runner/engine/step-executor.js';
import { makeFolder } from '../../store/files.js';
import type { Places } from '../../store/places.js';
import type { Reaper } from './reaper.js';

export interface WorkerContext {
  places: Places;
  /** This worker's own folder, on this host. */
  folder: string;
  reaper: Reaper;
}

/** What one run has on this worker, from its first step here until it pauses or ends. */
export interface RunSession {
  executor: StepExecutor;
  /** With `end`, also ends what the steps left in the background. */
  close(end: boolean): Promise<void>;
}

export function openSession(
  folder: string,
  run: Pick<StepRequest, 'roots' | 'setup'>,
  worker: WorkerContext,
): RunSession {
  const token = randomUUID();
  const own = join(worker.folder, 'scratch', token);
  const supervisor = createSupervisor({
    token,
    onSpawn: (child: ProcessIdentity): void => worker.reaper.tell({ token, child }),
  });
  const scratch = (): string => {
    makeFolder(own);
    return own;
  };
  const executor = new StepExecutor(
    { folder, run, supervisor, token, scratch, sharesConversations: true },
    worker.places,
    {},
  );
  async function close(end: boolean): Promise<void> {
    await executor.close();
    if (end) await supervisor.endAll();
    worker.reaper.tell({ token });
    rmSync(own, { recursive: true, force: true });
  }
  return { executor, close };
}
