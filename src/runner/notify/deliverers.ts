import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { liveness, ownIdentity, type ProcessIdentity } from '../../process/identity.js';
import { listFolder, makeFolder, readIfThere, removeFile, replaceFile } from '../../store/files.js';
import { isOwned, type Ownership, takeOwnership } from '../../store/ownership.js';
import type { Outbox } from './outbox.js';

const UNUSED_MS: number = 24 * 3600 * 1000;

/** Which lanes of the outbox have a deliverer. */
export class Deliverers {
  private readonly outbox: Outbox;
  private readonly folder: string;

  constructor(outbox: Outbox) {
    this.outbox = outbox;
    this.folder = join(outbox.folder, 'owners', 'lanes');
  }

  take(lane: string): Ownership | undefined {
    return takeOwnership(this.folderOf(lane), { identity: ownIdentity(), token: 'deliverer' }, liveness);
  }

  isWorking(lane: string): boolean {
    return isOwned(this.folderOf(lane), liveness);
  }

  /** Names the process that sees to a lane until a deliverer has taken it, so that it does not look abandoned. */
  expect(lane: string, identity: ProcessIdentity | undefined): void {
    const path = join(this.folderOf(lane), 'expected');
    makeFolder(this.folderOf(lane));
    if (identity) replaceFile(path, JSON.stringify(identity));
    else removeFile(path);
  }

  isAbandoned(lane: string): boolean {
    return !this.isExpected(lane) && !this.isWorking(lane);
  }

  forgetUnused(): void {
    for (const lane of listFolder(this.folder)) {
      const usedAt = statSync(this.folderOf(lane), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - usedAt < UNUSED_MS || !this.isAbandoned(lane)) continue;
      rmSync(this.folderOf(lane), { recursive: true, force: true });
    }
  }

  private isExpected(lane: string): boolean {
    try {
      const text = readIfThere(join(this.folderOf(lane), 'expected'));
      return text !== undefined && liveness(JSON.parse(text)) === 'alive';
    } catch {
      // After a power cut the file may hold anything.
      return false;
    }
  }

  /** Deliveries of ray 0.1.0 have no lane, and its deliverer owns the whole outbox. */
  private folderOf(lane: string): string {
    return lane ? join(this.folder, lane) : this.outbox.folder;
  }
}
