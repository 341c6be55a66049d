import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { messageOf } from '../base/error.js';
import { replaceFile } from '../base/files.js';
import { apply, UnknownEvent } from '../machine/apply.js';
import type { Run } from '../machine/run.js';
import { checkVersion, fromSnapshot, SNAPSHOT_VERSION, toSnapshot } from '../machine/snapshot.js';
import { readIfThere } from './files.js';
import { type Cursor, damage, newerFormat, readJournal } from './journal-reader.js';

export const JOURNAL = 'journal.jsonl';
export const SNAPSHOT = 'snapshot.json';

/** Below this a fold is as quick as a snapshot. */
const SNAPSHOT_FROM_BYTES: number = 32 * 1024;

export interface Loaded {
  run: Run;
  cursor: Cursor;
}

/** Folds a run's journal. Given what an earlier call returned, it reads only what is new, and changes that in place. */
export function loadRun(folder: string, earlier: Loaded | undefined = readSnapshot(folder)): Loaded {
  const journal = join(folder, JOURNAL);
  const cursor = earlier?.cursor ?? { offset: 0, seq: 0 };
  let run = earlier?.run;
  for (const entry of readJournal(journal, cursor)) {
    try {
      run = apply(run, entry);
    } catch (error) {
      throw error instanceof UnknownEvent
        ? newerFormat(journal, entry.seq, error.message)
        : damage(journal, entry.seq, messageOf(error));
    }
  }
  if (!run) throw damage(journal, 1, 'it holds no event');
  return { run, cursor };
}

/** Only a cache: it counts while the journal's size and time are those it was made from, and is never required. */
export function saveSnapshot(folder: string, run: Run): void {
  const { size, mtimeMs } = statSync(join(folder, JOURNAL));
  if (size < SNAPSHOT_FROM_BYTES) return;
  const body = JSON.stringify(toSnapshot(run));
  try {
    replaceFile(join(folder, SNAPSHOT), `${header(size, mtimeMs, body)}\n${body}\n`);
  } catch {
    // The next reader folds the journal instead.
  }
}

function readSnapshot(folder: string): Loaded | undefined {
  const { size = 0, mtimeMs = 0 } = statSync(join(folder, JOURNAL), { throwIfNoEntry: false }) ?? {};
  const path = join(folder, SNAPSHOT);
  if (!existsSync(path)) return undefined;
  const [head = '', body = ''] = readIfThere(path)?.split('\n') ?? [];
  checkVersion(Number(/^\{"version":(\d+),/.exec(head)?.[1] ?? 0), path);
  if (head !== header(size, mtimeMs, body)) return undefined;
  const run = fromSnapshot(JSON.parse(body));
  return { run, cursor: { offset: size, seq: run.seq } };
}

function header(size: number, mtimeMs: number, body: string): string {
  return JSON.stringify({ version: SNAPSHOT_VERSION, size, mtimeMs, sum: crc32(body) });
}
