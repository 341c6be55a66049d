import { randomUUID } from 'node:crypto';
import { appendFile, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MIB } from '../../base/limits.js';
import { makeFolder, PRIVATE_FILE } from '../../store/files.js';

const MAX_HELD_BYTES: number = MIB / 4;

/** A body on its way in. A large one waits on disk, so that many at once, or a slow one, take little memory. */
export class BodyBuffer {
  size = 0;
  private path?: string;
  private held: Buffer[] = [];
  private written = 0;

  constructor(private readonly folder: string) {}

  get isLarge(): boolean {
    return this.size > MAX_HELD_BYTES;
  }

  async add(chunk: Buffer): Promise<void> {
    this.held.push(chunk);
    this.size += chunk.length;
    if (this.size - this.written > MAX_HELD_BYTES) await this.write();
  }

  async read(): Promise<Buffer<ArrayBuffer>> {
    return this.isLarge ? readFile(await this.write()) : Buffer.concat(this.held);
  }

  async discard(): Promise<void> {
    if (this.path) await rm(this.path, { force: true });
  }

  private async write(): Promise<string> {
    if (!this.path) makeFolder(this.folder);
    this.path ??= join(this.folder, `body.${randomUUID()}`);
    await appendFile(this.path, Buffer.concat(this.held), { mode: PRIVATE_FILE });
    this.held = [];
    this.written = this.size;
    return this.path;
  }
}
