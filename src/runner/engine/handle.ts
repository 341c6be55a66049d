import { RayError } from '../../base/error.js';
import type { Verdict } from '../../machine/ask.js';
import type { RunHandle, Stop } from './types.js';

export function accepted(verdict: Verdict): Verdict {
  if (verdict.kind === 'rejected') throw new RayError(verdict.code, verdict.message);
  return verdict;
}

export function handleOf(runId: string, verdict: Verdict, stopped: Promise<Stop>): RunHandle {
  // A caller that wanted only the verdict must not bring the process down.
  stopped.catch(() => {});
  return { runId, verdict, stopped };
}
