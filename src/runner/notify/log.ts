import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PRIVATE_FILE } from '../../store/files.js';

const MAX_LOG_BYTES: number = 1024 * 1024;

/** Adds a line to `notifications.log`, beside the runs. */
export function log(stateDir: string, message: string): void {
  const path = join(stateDir, 'notifications.log');
  const line = `${new Date().toISOString()} ${message.replace(/\p{Cc}+/gu, ' ').trim()}\n`;
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, line, { mode: PRIVATE_FILE });
  } catch {
    // There is nowhere else to report it, and the run must go on.
  }
}
