import { appendFileSync, openSync } from 'node:fs';
import { messageOf, RayError } from '../../base/error.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import { warn } from '../output.js';

/** `--events`. It is only a copy of the journal, so a reader that goes away does not end the running steps. */
export function eventFile(path: string): (entry: JournalEntry, run: Run) => void {
  let fd: number | undefined;
  try {
    fd = openSync(path, 'a', 0o600);
  } catch (error) {
    throw new RayError('usage', `--events: cannot write ${path}: ${messageOf(error)}`);
  }
  return (entry: JournalEntry, run: Run): void => {
    try {
      if (fd !== undefined) appendFileSync(fd, `${JSON.stringify({ runId: run.id, ...entry })}\n`);
    } catch (error) {
      fd = undefined;
      warn(`--events: cannot write ${path}: ${messageOf(error)}. The run goes on, and its journal has every event.`);
    }
  };
}
