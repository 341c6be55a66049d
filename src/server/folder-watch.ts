import { type FSWatcher, readdirSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/error.js';
import { STATES_FOLDER } from '../workflow/scope/directory-scope.js';

const DEBOUNCE_MS = 250;

/** Watches roots, their children and each `states/`. A recursive watch would walk every `node_modules` on Linux. */
export class FolderWatch {
  /** By inode and path, since a folder that was replaced needs a new watcher. */
  private watchers: Map<string, FSWatcher> = new Map();
  private timer?: NodeJS.Timeout;
  private closed = false;

  constructor(private readonly onChange: () => void) {}

  /** Call it before each scan, so that no change falls between the two. */
  setRoots(roots: string[]): void {
    if (this.closed) return;
    const old = this.watchers;
    this.watchers = new Map();
    for (const root of roots) {
      for (const child of this.add(root, old) ? childrenOf(root) : []) {
        if (this.add(child, old)) this.add(join(child, STATES_FOLDER), old);
      }
    }
    for (const [key, watcher] of old) if (!this.watchers.has(key)) watcher.close();
  }

  close(): void {
    this.setRoots([]);
    this.closed = true;
    clearTimeout(this.timer);
  }

  private add(folder: string, old: Map<string, FSWatcher>): boolean {
    try {
      const stats = statSync(folder, { throwIfNoEntry: false });
      if (!stats?.isDirectory()) return false;
      const key = `${stats.ino} ${stats.birthtimeMs} ${folder}`;
      const handleChange = (): void => this.handleChange();
      if (!this.watchers.has(key))
        this.watchers.set(key, old.get(key) ?? watch(folder, handleChange).on('error', handleChange));
      return true;
    } catch {
      // The system may have no watches left. The next request then finds the change.
      return false;
    }
  }

  private handleChange(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.onChange();
    }, DEBOUNCE_MS);
  }
}

function childrenOf(root: string): string[] {
  // Discovery reports a root that cannot be listed.
  return attempt(() => readdirSync(root).flatMap((name) => (name.startsWith('.') ? [] : [join(root, name)]))) ?? [];
}
