import type { JournalFeed } from '../../runner/engine/engine.js';
import type { Daemon } from '../daemon.js';
import type { RunSummary } from '../run-index.js';
import { EventTranslator } from './translate.js';

/** Past this many runs, the one that changed longest ago is read from its start when it changes again. */
const MAX_FOLLOWED = 256;

interface Followed {
  feed: JournalFeed;
  translator: EventTranslator;
}

/** Puts what happens in every run, and to the workflows, into the daemon's event log. */
export function publishEvents({ engine, runs, workflows, events }: Daemon): void {
  const followed = new Map<string, Followed>();

  async function publish(run: RunSummary, after: number): Promise<void> {
    const known = after > 0 ? followed.get(run.id) : undefined;
    const { feed, translator } = known ?? { feed: engine.journal(run.id), translator: new EventTranslator(run.id) };
    followed.delete(run.id);
    for await (const entry of feed.read()) {
      const translated = translator.translate(entry);
      // Events that a rewound run copied from the original are not published again.
      if (entry.seq > after && entry.at >= run.startedAt) for (const event of translated) events.add(event);
      if (entry.seq >= run.seq) break;
    }
    if (run.status === 'running' || run.status === 'asking') followed.set(run.id, { feed, translator });
    if (followed.size > MAX_FOLLOWED) followed.delete(followed.keys().next().value ?? '');
    events.add({ type: 'run_changed', Timestamp: now(), RunID: run.id, Status: run.status, OpenAsks: run.asks.length });
  }

  workflows.onChange(() => events.add({ type: 'workflows_changed', Timestamp: now() }));
  runs.onChange(async ({ runId, before, after }) => {
    if (after) return publish(after, before?.startedAt === after.startedAt && before.seq < after.seq ? before.seq : 0);
    followed.delete(runId);
    events.add({ type: 'run_removed', Timestamp: now(), RunID: runId });
  });
}

function now(): string {
  return new Date().toISOString();
}
