// Storage may be full or switched off. A draft then lasts as long as its form.
import { useState } from 'preact/hooks';
import { attempt } from '../../base/error.js';

const PREFIX = 'ray.draft.v1:';
const MAX_AGE_MS = 30 * 86_400_000;

/** State that outlives a reload. A component that uses it is keyed by `key`. Setting `undefined` drops the draft. */
export function useDraft<Draft>(key: string, initial: Draft): [Draft, (draft: Draft | undefined) => void] {
  const [draft, setDraft] = useState(() => readDraft<Draft>(key));
  function save(changed: Draft | undefined): void {
    setDraft(changed);
    if (changed === undefined) dropDraft(key);
    else attempt(() => localStorage.setItem(PREFIX + key, JSON.stringify({ at: Date.now(), draft: changed })));
  }
  return [draft ?? initial, save];
}

export function readDraft<Draft>(key: string): Draft | undefined {
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + key) ?? '{}').draft);
}

export function dropDraft(key: string): void {
  attempt(() => localStorage.removeItem(PREFIX + key));
}

export function dropOldDrafts(): void {
  attempt(() => {
    for (const [key, text] of Object.entries(localStorage)) {
      if (key.startsWith(PREFIX) && Date.now() - JSON.parse(text).at > MAX_AGE_MS) localStorage.removeItem(key);
    }
  });
}
