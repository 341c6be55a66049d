import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/error.js';
import { replaceFile } from '../../base/files.js';
import { liveness, ownIdentity, type ProcessIdentity } from '../../process/identity.js';
import { listFolder, makeFolder, readIfThere, removeFile } from '../../store/files.js';
import { isOwned, type Ownership, takeOwnership } from '../../store/ownership.js';
import type { Outbox } from './outbox.js';

const UNUSED_MS: number = 24 * 3600 * 1000;

/** Tracks which queues of the outbox have a deliverer: the background process that sends their notifications. */
export class Deliverers {
  private readonly folder: string;

  constructor(private readonly outbox: Outbox) {
    this.folder = join(outbox.folder, 'owners', 'lanes');
  }

  take(queue: string): Ownership | undefined {
    return takeOwnership(this.folderOf(queue), { identity: ownIdentity(), token: 'deliverer' }, liveness);
  }

  isWorking(queue: string): boolean {
    return isOwned(this.folderOf(queue), liveness);
  }

  /**
   * Records the process that is responsible for a queue until its deliverer starts, so that it does not look
   * abandoned.
   */
  expect(queue: string, identity: ProcessIdentity | undefined): void {
    const path = join(this.folderOf(queue), 'expected');
    makeFolder(this.folderOf(queue));
    if (identity) replaceFile(path, JSON.stringify(identity));
    else removeFile(path);
  }

  isAbandoned(queue: string): boolean {
    return !this.isExpected(queue) && !this.isWorking(queue);
  }

  forgetUnused(): void {
    for (const queue of listFolder(this.folder)) {
      const usedAt = statSync(this.folderOf(queue), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - usedAt < UNUSED_MS || !this.isAbandoned(queue)) continue;
      rmSync(this.folderOf(queue), { recursive: true, force: true });
    }
  }

  private isExpected(queue: string): boolean {
    // After a power cut the file may hold anything.
    const file = join(this.folderOf(queue), 'expected');
    return attempt(() => liveness(JSON.parse(readIfThere(file) ?? ''))) === 'alive';
  }

  /** Deliveries of ray 0.1.0 have no queue, and its deliverer owns the whole outbox. */
  private folderOf(queue: string): string {
    return queue ? join(this.folder, queue) : this.outbox.folder;
  }
}
