import { RayError } from '../../base/error.js';
import type { Verdict } from '../../machine/ask.js';
import type { Request } from '../../machine/command.js';
import { type Letter, post } from '../../store/mailbox.js';
import type { DriveOptions } from '../engine/engine.js';
import { type Claim, claimRun } from './owned-run.js';

const POLL_MS = 30;
const MAX_POLL_MS = 500;

/** Either the run, for this process to decide the request, or the verdict of the live process that has it. */
export async function claimOrHandOver(
  folder: string,
  request: Request,
  { signal, onHandOver }: Pick<DriveOptions, 'signal' | 'onHandOver'>,
): Promise<Claim | Verdict> {
  let letter: Letter | undefined;
  try {
    while (!signal?.aborted) {
      const claim = await claimRun(folder);
      if (!claim && !letter) {
        letter = post(folder, request);
        onHandOver?.();
      }
      // The owner may have replied just before it let go.
      const verdict = letter?.collect();
      if (verdict) claim?.ownership.release();
      const result = verdict ?? claim;
      if (result) return result;
      await pause();
    }
    const wayOut = 'Send it again; with an ask id that is safe.';
    throw new RayError('conflict', `interrupted before the process that has the run took the request. ${wayOut}`);
  } finally {
    letter?.withdraw();
  }
}

/** The longer the wait has been, the longer the pause, so that waiting for hours costs next to nothing. */
export function pause(since: number = Date.now()): Promise<undefined> {
  return new Promise((resolve) =>
    setTimeout(resolve, Math.min(POLL_MS + (Date.now() - since) / 50, MAX_POLL_MS), undefined),
  );
}
