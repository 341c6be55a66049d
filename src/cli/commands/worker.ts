import type { Command } from 'commander';
import { RayError } from '../../base/error.js';
import { work } from '../../cluster/open.js';
import { findPlaces } from '../../store/places.js';
import { type StoreFlags, temporalAddress, withStoreFlags } from '../open.js';
import { warn } from '../output.js';
import { parseCount, parseSeconds } from '../run/flags.js';
import { catchSignals } from '../signals.js';

interface Flags extends StoreFlags {
  slots: number;
  lostAfter: number;
}

export function define(command: Command): void {
  withStoreFlags(command)
    .option('--slots <count>', 'steps at once on this worker', parseCount, 8)
    .option('--lost-after <seconds>', 'how long it may be silent before its agents move', parseSeconds, 30)
    .addHelpText('after', '\nExample:\n  ray worker --temporal localhost:7233 --state-dir /mnt/shared/ray')
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const places = findPlaces(flags.stateDir);
  const address = await temporalAddress(flags, places);
  if (!address)
    throw new RayError('usage', 'a worker needs a server. Add --temporal HOST:PORT, or set RAYMOND_TEMPORAL.');
  if (flags.lostAfter < 2) throw new RayError('usage', '--lost-after must be 2 seconds or more.');
  const { signal } = catchSignals();
  await work(address, places, {
    slots: flags.slots,
    lostAfterMs: flags.lostAfter * 1000,
    signal,
    say: warn,
  });
}
