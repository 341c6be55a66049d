import { closeSync, existsSync, fsyncSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { draftOf } from '../base/draft.js';
import { RayError } from '../base/error.js';
import { renameWithRetry } from '../base/rename.js';
import type { JournalEntry } from '../machine/events.js';
import { BlobFolder } from './blobs.js';
import { flushFolder, listFolder, makeFolder, PRIVATE_FILE, removeFile } from './files.js';
import { encodeLine } from './journal-line.js';
import { JOURNAL } from './load.js';

const RUN_ID: RegExp = /^[A-Za-z0-9_][\w.-]{0,199}$/;

export class UnknownRun extends RayError {}

export function isRunId(text: string): boolean {
  return RUN_ID.test(text);
}

export function blobsOf(runFolder: string): BlobFolder {
  return new BlobFolder(join(runFolder, 'blobs'));
}

/** The user's runs: a folder each in `runs/`, and a marker in `active/` while a process has one, for watchers. */
export class Store {
  readonly runs: string;
  readonly active: string;
  /** Runs on their way in or out. Whatever a crash leaves here is rubbish. */
  readonly drafts: string;

  /** An empty file for each run that was removed, which even a full disk can take. */
  private readonly removed: string;

  constructor(stateDir: string) {
    this.removed = join(stateDir, 'removed');
    this.runs = join(stateDir, 'runs');
    this.active = join(stateDir, 'active');
    this.drafts = join(stateDir, 'drafts');
  }

  ids(): string[] {
    return listFolder(this.runs).filter(isRunId).sort();
  }

  has(runId: string): boolean {
    return isRunId(runId) && existsSync(join(this.runs, runId));
  }

  wasRemoved(runId: string): boolean {
    return existsSync(join(this.removed, runId));
  }

  folderOf(runId: string): string {
    if (this.has(runId)) return join(this.runs, runId);
    throw new UnknownRun(
      'not_found',
      `no run named ${JSON.stringify(runId)} in ${this.runs}. List the runs to see their ids.`,
    );
  }

  /**
   * A run appears whole or not at all. `fill` writes its other files into a draft folder, and gives its journal. With
   * `replace` it takes the place of a run that the caller owns.
   */
  async create(
    runId: string,
    fill: (folder: string) => Promise<Iterable<JournalEntry>>,
    replace: boolean = false,
  ): Promise<string> {
    if (!isRunId(runId)) {
      throw new RayError(
        'usage',
        `${JSON.stringify(runId)} cannot be a run id. Use up to 200 letters, digits, "-", "_" and ".".`,
      );
    }
    const taken = new RayError('conflict', `a run named ${runId} already exists. Resume it, or choose another id.`);
    if (this.has(runId) && !replace) throw taken;
    const draft = draftOf(join(this.drafts, 'run'));
    const folder = join(this.runs, runId);
    try {
      makeFolder(this.runs);
      makeFolder(draft);
      writeJournal(join(draft, JOURNAL), await fill(draft));
      flushFolder(draft);
      if (replace) renameWithRetry(folder, `${draft}.replaced`);
      renameWithRetry(draft, folder);
      if (replace) rmSync(`${draft}.replaced`, { recursive: true, force: true });
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      throw this.has(runId) && !replace ? taken : error;
    }
    flushFolder(this.runs);
    return folder;
  }

  /** The caller owns the run. */
  remove(runId: string): void {
    const draft = draftOf(join(this.drafts, 'removed'));
    makeFolder(this.drafts);
    renameWithRetry(this.folderOf(runId), draft);
    rmSync(draft, { recursive: true, force: true });
    makeFolder(this.removed);
    writeFileSync(join(this.removed, runId), '');
    this.markActive(runId);
    this.markIdle(runId);
  }

  markActive(runId: string): void {
    makeFolder(this.active);
    writeFileSync(join(this.active, runId), '', { mode: PRIVATE_FILE });
  }

  markIdle(runId: string): void {
    removeFile(join(this.active, runId));
  }
}

function writeJournal(path: string, entries: Iterable<JournalEntry>): void {
  const fd = openSync(path, 'wx', PRIVATE_FILE);
  try {
    for (const entry of entries) writeFileSync(fd, encodeLine(entry));
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
