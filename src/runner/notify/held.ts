import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { liveness } from '../../process/identity.js';
import { readJournal } from '../../store/journal-reader.js';
import { JOURNAL } from '../../store/load.js';
import { isOwned } from '../../store/ownership.js';
import type { AwaitedEntry, Outbox } from './outbox.js';

/**
 * Releases or drops a held delivery, depending on whether its entry reached the journal. Its writer may have been
 * killed.
 */
export function settleHeld(outbox: Outbox, name: string): void {
  const awaited = outbox.readHeld(name)?.awaits;
  const status = awaited && existsSync(awaited.runFolder) ? entryStatusOf(awaited) : 'lost';
  if (status === 'recorded') outbox.release(name);
  if (status === 'lost') outbox.removeHeld(name);
}

function entryStatusOf({ runFolder, seq, at }: AwaitedEntry): 'recorded' | 'coming' | 'lost' {
  // Checked before the journal is read, since an owner may write the entry and exit in between.
  const owned = isOwned(runFolder, liveness);
  for (const entry of readJournal(join(runFolder, JOURNAL))) {
    if (entry.seq === seq) return entry.at === at ? 'recorded' : 'lost';
  }
  return owned ? 'coming' : 'lost';
}
