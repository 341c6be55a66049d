import { createReadStream } from 'node:fs';
import { messageOf, RayError } from '../base/error.js';
import { MAX_TEXT_BYTES } from '../base/limits.js';

/** A file, or stdin for `-`. It stops reading at the limit, so that an endless one is refused too. */
export async function readBytes(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MAX_TEXT_BYTES) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new RayError('usage', `cannot read ${nameOf(path)}: ${messageOf(error)}. Check the path.`);
  }
  if (size <= MAX_TEXT_BYTES) return Buffer.concat(chunks);
  throw new RayError(
    'limit',
    `${nameOf(path)} is past the limit of 16 MiB for an input or answer. Give its path as the input instead.`,
  );
}

export function nameOf(path: string): string {
  return path === '-' ? 'stdin' : path;
}
