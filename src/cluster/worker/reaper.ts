import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { ProcessIdentity } from '../../process/identity.js';

/** A process that a lineage has started, or with no `child`, that the lineage needs no more watching. */
export interface ReaperLine {
  token: string;
  child?: ProcessIdentity;
}

export interface Reaper {
  tell(line: ReaperLine): void;
  close(): void;
}

/** Starts the process that ends this worker's steps if the worker is killed: they run again elsewhere within seconds. */
export function startReaper(): Reaper {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'reaper.js')], {
    stdio: ['pipe', 'ignore', 'ignore'],
    // Out of the process group, which may be killed as a whole.
    detached: true,
    windowsHide: true,
  });
  child.stdin.on('error', () => {});
  child.unref();
  return {
    tell: (line: ReaperLine): void => void child.stdin.write(`${JSON.stringify(line)}\n`),
    close: (): void => void child.stdin.end(),
  };
}
