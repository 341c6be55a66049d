import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../base/error.js';

export const PRIVATE_FILE = 0o600;

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A new file's name is on disk only once its folder is. Windows cannot open a folder, and needs no such flush. */
export function flushFolder(path: string): void {
  if (process.platform !== 'win32') flush(path);
}

/** For files that were copied into a run, before its journal refers to them. */
export function flushTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) flushTree(path);
    else if (entry.isFile() && process.platform !== 'win32') flush(path);
  }
  flushFolder(folder);
}

function flush(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** The result of `read`, or nothing if another process has removed what it reads. */
export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

export function removeFile(path: string): void {
  unlessMissing(() => unlinkSync(path));
}

/** Removes what is in a folder. `rmSync` is kept for subfolders, since its first use takes 2 ms. */
export function emptyFolder(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) rmSync(join(folder, entry.name), { recursive: true, force: true });
    else removeFile(join(folder, entry.name));
  }
}

export function listFolder(path: string): string[] {
  return unlessMissing(() => readdirSync(path)) ?? [];
}

export function readIfThere(path: string): string | undefined {
  return unlessMissing(() => readFileSync(path, 'utf8'));
}
