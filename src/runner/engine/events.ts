import type { JournalEntry } from '../../machine/events.js';
import type { Engine } from './engine.js';

/** A run's entries after `after`, then each new one, until the run has ended or `signal` aborts. Read at the caller's pace. */
export async function* followRun(
  engine: Engine,
  runId: string,
  after: number = 0,
  signal?: AbortSignal,
): AsyncGenerator<JournalEntry> {
  const feed = engine.journal(runId);
  let changed = true;
  let wake = (): void => {};
  const notice = (): void => {
    changed = true;
    wake();
  };
  const stopWatching = engine.watch((id) => id === runId && notice());
  signal?.addEventListener('abort', notice);
  try {
    let seq = 0;
    while (!signal?.aborted) {
      if (!changed) await new Promise<void>((resolve) => (wake = resolve));
      changed = false;
      for await (const entry of feed.read()) {
        seq = entry.seq;
        if (seq > after) yield entry;
        if (signal?.aborted) return;
      }
      const run = await engine.state(runId);
      if (run.seq > seq) changed = true;
      else if (run.ending) return;
    }
  } finally {
    stopWatching();
    signal?.removeEventListener('abort', notice);
  }
}
