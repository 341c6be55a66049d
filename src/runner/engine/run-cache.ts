import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../machine/run.js';
import { JOURNAL, type Loaded, loadRun } from '../../store/load.js';

const MAX_RUNS = 128;

/** The runs read last, so that following a long one costs only its new events. */
export class RunCache {
  private readonly runs: Map<string, Loaded & { identity: string; size: number; mtimeMs: number }> = new Map();

  read(folder: string): Run {
    const stats = statSync(join(folder, JOURNAL), { throwIfNoEntry: false });
    const { size = 0, mtimeMs = 0 } = stats ?? {};
    const identity = `${stats?.ino} ${stats?.birthtimeMs}`;
    const known = this.runs.get(folder);
    this.runs.delete(folder);
    // A journal only grows. Any other change means that it was edited or replaced.
    const grown =
      known?.identity === identity && (size > known.size || (size === known.size && mtimeMs === known.mtimeMs));
    const loaded = loadRun(folder, grown ? known : undefined);
    this.runs.set(folder, { identity, size, mtimeMs, ...loaded });
    for (const oldest of this.runs.keys()) {
      if (this.runs.size <= MAX_RUNS) break;
      this.runs.delete(oldest);
    }
    return loaded.run;
  }
}
