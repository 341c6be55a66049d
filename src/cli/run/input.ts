import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '../../base/decode.js';
import { attempt, RayError } from '../../base/error.js';
import type { Attachment } from '../../runner/answers/uploads.js';
import { nameOf, readBytes } from '../read-bytes.js';
import type { RunFlags } from './flags.js';
import { checkValidUtf8, decodeStrictly } from './strict-text.js';

/** An answer must be valid text. A run's first input need not be: it may be a log or a diff with a bad byte. */
export async function readInput({ input, inputFile, inputEnv, resume }: RunFlags): Promise<string | undefined> {
  const isAnswer = resume !== undefined;
  if (inputEnv !== undefined) {
    const text = Object.hasOwn(process.env, inputEnv) ? process.env[inputEnv] : undefined;
    if (isAnswer) checkValidUtf8(text, inputEnv, 'environ');
    return text;
  }
  if (inputFile !== undefined) {
    const bytes = await readBytes(inputFile);
    return isAnswer ? decodeStrictly(bytes, nameOf(inputFile)) : decodeText(bytes);
  }
  if (isAnswer) checkValidUtf8(input, '--input', 'cmdline');
  return input;
}

/** `[SLOT=]FILE`. A file with `=` in its own name is not split. */
export function readAttachments(words: string[] = []): Attachment[] {
  return words.map((word) => {
    const cut = existsSync(word) ? -1 : word.indexOf('=');
    return { path: resolve(word.slice(cut + 1)), slot: cut > 0 ? word.slice(0, cut) : undefined };
  });
}

/** The values of `--vars-env`, and over them each `--var`. */
export function readVars({ var: pairs = [], varsEnv }: Pick<RunFlags, 'var' | 'varsEnv'>): Record<string, unknown> {
  const json = takeVariable(varsEnv)?.trim() || '{}';
  const given = attempt(() => JSON.parse(json));
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new RayError('usage', `${varsEnv} must be a JSON object, such as {"issue": 42}.`);
  }
  const named = pairs.map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new RayError('usage', `--var takes NAME=VALUE, not ${JSON.stringify(pair)}.`);
    return [name, value];
  });
  return Object.fromEntries([...Object.entries(given), ...named]);
}

/** A variable that a flag names is for ray, and steps do not inherit it. */
export function takeVariable(name: string | undefined): string | undefined {
  if (name === undefined || !Object.hasOwn(process.env, name)) return undefined;
  const value = process.env[name];
  delete process.env[name];
  return value;
}
