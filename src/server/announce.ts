import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, readIfThere, replaceFile } from '../store/files.js';
import type { Daemon } from './daemon.js';

/** Leaves the daemon's address in the state directory, for links in notifications. */
export function announce(daemon: Daemon): void {
  const file = join(daemon.places.state, 'daemon.json');
  const content = `${JSON.stringify({ version: 1, url: daemon.url, pid: process.pid })}\n`;
  makeFolder(daemon.places.state);
  replaceFile(file, content);
  // A daemon that started later has written its own.
  daemon.onShutdown(() => readIfThere(file) === content && rmSync(file));
}

/** Logs what becomes of runs, and each ask that a manifest denied would come. */
export function logRuns({ runs, workflows, log }: Daemon): void {
  runs.onChange(({ runId, before, after }) => {
    if (!after?.own) return;
    if (after.status !== before?.status) log(`${runId}: ${after.status}`);
    const asked = after.asks.length > 0 && !before?.asks.length;
    if (asked && workflows.find(after.workflowId)?.description.requires_human_input === false) {
      log(`warning: ${runId} asks, although ${after.workflowId} has requires_human_input: false.`);
    }
  });
}
