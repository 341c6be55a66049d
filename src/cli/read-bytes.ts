import { createReadStream } from 'node:fs';
import { messageOf, RayError } from '../base/error.js';
import { MAX_TEXT_BYTES } from '../base/limits.js';
import { readBody } from '../base/read-body.js';

/** A file, or stdin for `-`. It stops reading at the limit, so that an endless one is refused too. */
export async function readBytes(path: string): Promise<Buffer> {
  const stream = path === '-' ? process.stdin : createReadStream(path);
  const bytes = await readBody(stream, MAX_TEXT_BYTES).catch((error) => {
    throw new RayError('usage', `cannot read ${nameOf(path)}: ${messageOf(error)}. Check the path.`);
  });
  if (bytes) return bytes;
  const cause = `${nameOf(path)} is past the limit of 16 MiB for an input or answer`;
  throw new RayError('limit', `${cause}. Give its path as the input instead.`);
}

export function nameOf(path: string): string {
  return path === '-' ? 'stdin' : path;
}
