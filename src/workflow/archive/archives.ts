import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashFileSync } from '../../base/chunks.js';
import { draftOf } from '../../base/draft.js';
import { hasCode, RayError } from '../../base/error.js';
import { isDirectory, sizeText, stampOf, statOf, unreadable } from '../../base/files.js';
import { MAX_ZIP_BYTES, MIB } from '../../base/limits.js';
import { hashInName } from '../resolve/specifier.js';

/** What a zip may hold, and room for its index. */
const MAX_PACKED_BYTES: number = MAX_ZIP_BYTES + 10 * MIB;

/** Zips, unpacked once into a folder named by their content. */
export class Archives {
  private readonly root: string;
  private readonly known: Map<string, { stamp: string; folder: string }> = new Map();

  constructor(cacheDir: string) {
    this.root = join(cacheDir, 'zips');
  }

  async local(file: string, label: string): Promise<string> {
    const stamp = stampOf(file);
    const known = this.known.get(file);
    if (known && known.stamp === stamp && isDirectory(known.folder)) return known.folder;
    const folder = await this.unpack(file, hashInName(file), label);
    if (stamp) this.known.set(file, { stamp, folder });
    return folder;
  }

  async remote(url: URL, offline: boolean): Promise<string> {
    const hash = hashInName(url.pathname);
    if (!hash) {
      const remedy = 'Name it NAME-<sha256>.zip, as "ray pack" does.';
      throw new RayError('invalid', `${url.href}: a workflow's address must name a zip and its SHA-256. ${remedy}`);
    }
    const folder = join(this.root, hash);
    if (isDirectory(folder)) return folder;
    if (offline)
      throw new RayError('unavailable', `${url.href}: not downloaded yet. A run that reaches it will do so.`);
    const file = draftOf(folder);
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    try {
      const { download } = await import('../resolve/download.js');
      await download(url.href, file, MAX_PACKED_BYTES);
      return await this.unpack(file, hash, url.href);
    } finally {
      rmSync(file, { force: true });
    }
  }

  private async unpack(file: string, expected: string | undefined, label: string): Promise<string> {
    const hash = hashOf(file, label);
    if (expected && hash !== expected) {
      throw new RayError('damaged', `${label}: its SHA-256 is ${hash}, not the one in its name. Get a fresh copy.`);
    }
    const folder = join(this.root, hash);
    if (isDirectory(folder)) return folder;
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    const { unpackZip } = await import('./zip.js');
    try {
      await unpackZip(file, folder, undefined, label);
    } catch (error) {
      // Another process got there first, with the same content.
      if (!hasCode(error, 'conflict')) throw error;
    }
    return folder;
  }
}

function hashOf(file: string, label: string): string {
  if ((statOf(file)?.size ?? 0) > MAX_PACKED_BYTES) {
    throw new RayError('limit', `${label}: larger than the limit of ${sizeText(MAX_ZIP_BYTES)} for a workflow.`);
  }
  try {
    return hashFileSync(file);
  } catch (error) {
    throw unreadable(label, error);
  }
}
