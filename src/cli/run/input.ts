import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Attachment } from '../../runner/uploads.js';
import { nameOf, readBytes } from '../read-bytes.js';
import type { RunFlags } from './flags.js';
import { checkUnaltered, decodeUnaltered } from './unaltered.js';

export async function readInput({ input, inputFile, inputEnv }: RunFlags): Promise<string | undefined> {
  if (inputEnv !== undefined) {
    const text = Object.hasOwn(process.env, inputEnv) ? process.env[inputEnv] : undefined;
    checkUnaltered(text, inputEnv, 'environ');
    return text;
  }
  if (inputFile !== undefined) return decodeUnaltered(await readBytes(inputFile), nameOf(inputFile));
  checkUnaltered(input, '--input', 'cmdline');
  return input;
}

/** `[SLOT=]FILE`. A file with `=` in its own name is not split. */
export function readAttachments(words: string[] = []): Attachment[] {
  return words.map((word) => {
    const cut = existsSync(word) ? -1 : word.indexOf('=');
    return { path: resolve(word.slice(cut + 1)), slot: cut > 0 ? word.slice(0, cut) : undefined };
  });
}
