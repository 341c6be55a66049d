import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { listFolder, makeFolder, unlessMissing } from './files.js';
import { JOURNAL } from './load.js';
import { isRunId, type Store } from './store.js';

/**
 * Calls `onChange` whenever a run may have changed, appeared or gone. Only runs that have an owner are watched, so
 * paused runs cost nothing. Returns a function that stops it.
 */
export function watchStore(store: Store, onChange: (runId: string) => void): () => void {
  const journals = new Map<string, FSWatcher>();
  const update = (runId: string | null): void => {
    const active = new Set(listFolder(store.active).filter(isRunId));
    for (const [id, watcher] of journals) {
      if (active.has(id)) continue;
      watcher.close();
      journals.delete(id);
      onChange(id);
    }
    for (const id of active) {
      if (journals.has(id)) continue;
      const watcher = unlessMissing(() => watch(join(store.runs, id, JOURNAL), () => onChange(id)));
      if (watcher)
        journals.set(
          id,
          watcher.on('error', () => onChange(id)),
        );
      onChange(id);
    }
    if (runId && isRunId(runId)) onChange(runId);
  };
  makeFolder(store.active);
  const markers = watch(store.active, (_, name) => update(name));
  // A run that is rewound or imported appears without an owner.
  makeFolder(store.runs);
  const arrivals = watch(store.runs, (_, name) => name && isRunId(name) && onChange(name));
  update(null);
  return (): void => {
    for (const watcher of [markers, arrivals, ...journals.values()]) watcher.close();
  };
}
