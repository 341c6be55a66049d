import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { liveness } from '../../process/identity.js';
import { readJournal } from '../../store/journal-reader.js';
import { JOURNAL } from '../../store/load.js';
import { isOwned } from '../../store/ownership.js';
import type { AwaitedEntry, Outbox } from './outbox.js';

/** Does for a held delivery what its writer would have, had it not been killed: the journal says whether it is news. */
export function settleHeld(outbox: Outbox, name: string): void {
  const awaited = outbox.readHeld(name)?.awaits;
  const fate = awaited && existsSync(awaited.runFolder) ? fateOf(awaited) : 'lost';
  if (fate === 'recorded') outbox.release(name);
  if (fate === 'lost') outbox.removeHeld(name);
}

function fateOf({ runFolder, seq, at }: AwaitedEntry): 'recorded' | 'coming' | 'lost' {
  // Asked first, since an owner may write the entry and then let go.
  const owned = isOwned(runFolder, liveness);
  for (const entry of readJournal(join(runFolder, JOURNAL))) {
    if (entry.seq === seq) return entry.at === at ? 'recorded' : 'lost';
  }
  return owned ? 'coming' : 'lost';
}
