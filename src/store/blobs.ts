import { createHash, hash } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hashFileSync } from '../base/chunks.js';
import { draftOf } from '../base/draft.js';
import { RayError } from '../base/error.js';
import { renameWithRetry } from '../base/rename.js';
import { type BlobRef, type Blobs, INLINE_BYTES, type Text } from '../machine/text.js';
import { flushFolder, makeFolder, PRIVATE_FILE, removeFile, unlessMissing } from './files.js';

/** Large texts and files, each named by its SHA-256 and on disk before any event refers to it. */
export class BlobFolder implements Blobs {
  constructor(private readonly folder: string) {}

  putText(text: string): Text {
    return Buffer.byteLength(text) <= INLINE_BYTES ? text : this.putBytes([text]);
  }

  getText(text: Text): string {
    if (typeof text === 'string') return text;
    const path = this.placeOf(text);
    const bytes = unlessMissing(() => readFileSync(path));
    if (bytes && hash('sha256', bytes) === text.sha256) return bytes.toString();
    throw damaged(path, bytes !== undefined);
  }

  pathOf(blob: BlobRef): string {
    const path = this.placeOf(blob);
    const sum = unlessMissing(() => hashFileSync(path));
    if (sum === blob.sha256) return path;
    throw damaged(path, sum !== undefined);
  }

  putBytes(chunks: Iterable<Uint8Array | string>): BlobRef {
    if (!existsSync(this.folder)) {
      makeFolder(this.folder);
      flushFolder(dirname(this.folder));
    }
    const draft = draftOf(join(this.folder, 'blob'));
    try {
      const blob = writeAndHash(draft, chunks);
      renameWithRetry(draft, this.placeOf(blob));
      flushFolder(this.folder);
      return blob;
    } finally {
      removeFile(draft);
    }
  }

  private placeOf({ sha256 }: BlobRef): string {
    // An imported journal is someone else's text.
    if (!/^[0-9a-f]{64}$/.test(sha256)) throw new RayError('damaged', `${JSON.stringify(sha256)} is not a SHA-256.`);
    return join(this.folder, sha256);
  }
}

function damaged(path: string, exists: boolean): RayError {
  const cause = exists ? 'is damaged: it has changed since it was stored' : 'is missing';
  return new RayError(
    'damaged',
    `${path} ${cause}, and the run needs it. Restore it from a backup, or rewind the run.`,
  );
}

function writeAndHash(path: string, chunks: Iterable<Uint8Array | string>): BlobRef {
  const sum = createHash('sha256');
  const fd = openSync(path, 'w', PRIVATE_FILE);
  try {
    let size = 0;
    for (const chunk of chunks) {
      writeFileSync(fd, chunk);
      sum.update(chunk);
      size += Buffer.byteLength(chunk);
    }
    fsyncSync(fd);
    return { sha256: sum.digest('hex'), size };
  } finally {
    closeSync(fd);
  }
}
