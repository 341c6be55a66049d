import { join } from 'node:path';
import * as z from 'zod';
import { RayError } from '../base/error.js';
import { replaceFile } from '../base/files.js';
import { readIfThere } from '../store/files.js';
import type { Daemon } from './daemon.js';
import type { RunSummary } from './run-index.js';

const Stored = z.object({ version: z.literal(1), runs: z.array(z.tuple([z.string(), z.number()])) });

/**
 * The interrupted runs that `--clean` said not to resume, now or earlier, each with its `seq`. A run leaves the list
 * once it records another event.
 */
export function setAside({ places, options, runs, log }: Daemon, interrupted: RunSummary[]): Map<string, number> {
  const file = join(places.state, 'set-aside.json');
  const earlier = options.clean ? undefined : read(file);
  const aside = interrupted.filter(({ id, seq }) => !earlier || earlier.get(id) === seq);
  const seqs = new Map(aside.map(({ id, seq }) => [id, seq]));
  if (options.clean) replaceFile(file, JSON.stringify({ version: 1, runs: [...seqs] }), true);
  for (const { id } of aside) {
    const message = `${id} was interrupted, and --clean set it aside. Retry it or cancel it.`;
    runs.problems.set(id, message);
    log(message);
  }
  return seqs;
}

function read(file: string): Map<string, number> {
  const text = readIfThere(file);
  try {
    return new Map(text === undefined ? [] : Stored.parse(JSON.parse(text)).runs);
  } catch (cause) {
    const advice = 'Delete it to continue every interrupted run, or start with --clean to set them all aside.';
    throw new RayError('damaged', `${file}: not a list of runs that this ray can read. ${advice}`, { cause });
  }
}
