import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../base/files.js';
import { makeFolder, readIfThere } from '../store/files.js';
import type { Daemon } from './daemon.js';

/** Leaves the daemon's address in the state directory, for links in notifications. */
export function writeAddressFile(daemon: Daemon): void {
  const file = join(daemon.places.state, 'daemon.json');
  const content = `${JSON.stringify({ version: 1, url: daemon.url, pid: process.pid })}\n`;
  makeFolder(daemon.places.state);
  replaceFile(file, content);
  // A daemon that started later has written its own.
  daemon.onShutdown(() => readIfThere(file) === content && rmSync(file));
}
