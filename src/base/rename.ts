import { renameSync, statSync } from 'node:fs';
import { attempt } from './error.js';

/** What Windows answers while a virus scanner, an indexer or a reader has the file open. */
const IN_USE: string[] = ['EPERM', 'EBUSY', 'EACCES'];
/** About two and a half seconds in all. */
const WAITS_MS: number[] = [10, 20, 40, 80, 160, 320, 640, 1280];

/** `renameSync`, tried again on Windows while another program holds the file. */
export function renameWithRetry(from: string, to: string): void {
  for (const wait of process.platform === 'win32' ? WAITS_MS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      // Windows also says EPERM when a folder is in the way, which no wait mends.
      if (!IN_USE.includes((error as NodeJS.ErrnoException).code ?? '') || isFolder(to)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
  renameSync(from, to);
}

function isFolder(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}
