import { mkdirSync, readFileSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { decodeSource } from './decode.js';
import { draftOf } from './draft.js';
import { hasCode, messageOf, RayError } from './error.js';
import { MAX_FILE_BYTES, MIB } from './limits.js';
import { renameWithRetry } from './rename.js';

/** Undefined if nothing is there, or the text cannot be a path. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP', 'EINVAL', 'ERR_INVALID_ARG_VALUE')) return undefined;
    throw unreadable(shortPath(path), error);
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isDirectory(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** A state, manifest, schema or config file. `label` is how messages name it. */
export function readSource(path: string, label: string, maxBytes?: number): string {
  return decodeSource(readBytes(path, label, maxBytes));
}

export function readBytes(path: string, label: string, maxBytes: number = MAX_FILE_BYTES): Buffer {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new RayError('not_found', `${label}: no such file. Check its name and its folder.`);
  if (stats.size > maxBytes) {
    throw new RayError('limit', `${label}: larger than the limit of ${sizeText(maxBytes)}. Move its bulk elsewhere.`);
  }
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(label, error);
  }
}

export function unreadable(label: string, cause: unknown): RayError {
  return new RayError('unavailable', `${label}: cannot be read (${messageOf(cause)}).`, { cause });
}

export function sizeText(bytes: number): string {
  return bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${bytes} bytes`;
}

/** File times are this coarse, so a file that changed more recently could change again and keep its time. */
const TICK_MS = 50;

/** A text that changes whenever the file does. Undefined if the file is missing or has only just changed. */
export function stampOf(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats || Math.abs(Date.now() - stats.ctimeMs) < TICK_MS) return undefined;
  return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** Remembers what `compute` returned for as long as the file or folder stays as it is. */
export function whileUnchanged<T>(path: string, compute: () => T): () => T {
  let known: { stamp?: string; value: T } | undefined;
  return (): T => {
    const stamp = stampOf(path);
    if (!known || stamp === undefined || stamp !== known.stamp) known = { stamp, value: compute() };
    return known.value;
  };
}

/** Readers see the old content or the new, never a part. With `flush` that also holds after a power cut. */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  flush: boolean = false,
  mode: number = 0o600,
): void {
  const draft = draftOf(path);
  try {
    writeFileSync(draft, content, { mode, flush });
    renameWithRetry(draft, path);
  } catch (error) {
    if (isFile(draft)) rmSync(draft);
    throw error;
  }
}

/** `replaceFile` for a file that people use: it makes the folder, gives the usual mode, and fails with a RayError. */
export function writeWhole(path: string, content: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, content, false, 0o666);
  } catch (cause) {
    throw new RayError('unavailable', `${path}: cannot be written (${messageOf(cause)}).`, { cause });
  }
}

export function isInside(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner !== '..' && !inner.startsWith(`..${sep}`) && !isAbsolute(inner);
}

/** For messages: relative to the working directory if it is in there. */
export function shortPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const cwd = process.cwd();
  return (isInside(cwd, path) && relative(cwd, path)) || path;
}
