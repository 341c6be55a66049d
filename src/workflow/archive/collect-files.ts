import { readdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { RayError } from '../../base/error.js';
import { shortPath, sizeText, statOf, unreadable } from '../../base/files.js';
import { MAX_ZIP_BYTES, MAX_ZIP_ENTRIES } from '../../base/limits.js';

/** Secrets, history, and what runs leave behind. */
const LEFT_OUT = /^(?:\.env.*|\.git|\.raymond|\.DS_Store|__MACOSX)$/i;

/** Gathers the files below some paths, through links, and refuses more than a workflow zip may hold. */
export class FileCollector {
  /** Whether each file is executable, by its path. */
  readonly files: Map<string, boolean> = new Map();
  private readonly seen: Set<string> = new Set();
  private bytes: number = 0;

  constructor(private readonly workflow: string) {}

  /** `above` holds the real paths of the folders on the way here, to which a link may lead back. */
  add(path: string, above: string[] = []): void {
    const stats = this.seen.has(path) ? undefined : statOf(path);
    if (!stats) return;
    const real = realpathSync.native(path);
    if (above.includes(real) || LEFT_OUT.test(basename(path)) || LEFT_OUT.test(basename(real))) return;
    this.seen.add(path);
    if (stats.isFile()) {
      this.files.set(path, (stats.mode & 0o100) !== 0);
      this.bytes += stats.size;
    }
    if (this.seen.size > MAX_ZIP_ENTRIES) throw this.tooLarge(`${MAX_ZIP_ENTRIES} files and folders`, path);
    if (this.bytes > MAX_ZIP_BYTES) throw this.tooLarge(sizeText(MAX_ZIP_BYTES), path);
    for (const name of stats.isDirectory() ? list(path) : []) this.add(join(path, name), [...above, real]);
  }

  private tooLarge(limit: string, path: string): RayError {
    const advice = "Move what it does not need out of the workflow's folder.";
    return new RayError('limit', `${this.workflow} passes the limit of ${limit} at ${shortPath(path)}. ${advice}`);
  }
}

function list(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    throw unreadable(shortPath(folder), error);
  }
}
