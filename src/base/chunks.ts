import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';

/** A file of any size, in parts. Each part is overwritten by the next. */
export function* chunksOf(path: string): Generator<Buffer> {
  const fd = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(256 * 1024);
    for (let count = readSync(fd, buffer); count > 0; count = readSync(fd, buffer)) yield buffer.subarray(0, count);
  } finally {
    closeSync(fd);
  }
}

export function hashFileSync(path: string): string {
  const sum = createHash('sha256');
  for (const chunk of chunksOf(path)) sum.update(chunk);
  return sum.digest('hex');
}
