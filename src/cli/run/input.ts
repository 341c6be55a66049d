import { createReadStream, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '../../language/decode.js';
import { messageOf, RayError } from '../../language/error.js';
import { MAX_TEXT_BYTES } from '../../language/limits.js';
import type { Attachment } from '../../runner/uploads.js';

export async function readInput({
  input,
  inputFile,
  inputEnv,
}: {
  input?: string;
  inputFile?: string;
  inputEnv?: string;
}): Promise<string | undefined> {
  if (inputEnv !== undefined) return Object.hasOwn(process.env, inputEnv) ? process.env[inputEnv] : undefined;
  return inputFile === undefined ? input : readTextFile(inputFile);
}

/** A file, or stdin for `-`. It stops reading at the limit, so that an endless one is refused too. */
export async function readTextFile(path: string): Promise<string> {
  const name = path === '-' ? 'stdin' : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MAX_TEXT_BYTES) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new RayError('usage', `cannot read ${name}: ${messageOf(error)}. Check the path.`);
  }
  if (size <= MAX_TEXT_BYTES) return decodeText(Buffer.concat(chunks));
  throw new RayError(
    'limit',
    `${name} is past the limit of 16 MiB for an input or answer. Give its path as the input instead.`,
  );
}

/** `[SLOT=]FILE`. A file with `=` in its own name is not split. */
export function readAttachments(words: string[] = []): Attachment[] {
  return words.map((word) => {
    const cut = existsSync(word) ? -1 : word.indexOf('=');
    return { path: resolve(word.slice(cut + 1)), slot: cut > 0 ? word.slice(0, cut) : undefined };
  });
}
