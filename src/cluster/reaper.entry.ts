// Outlives a worker: the end of stdin means that the worker is gone, however it went.
import { createInterface } from 'node:readline';
import type { ProcessIdentity } from '../process/identity.js';
import { endLineage } from '../process/lineage.js';
import type { ReaperLine } from './worker/reaper.js';

/** Older children are found by their mark alone. */
const CHILDREN_KEPT = 1000;

async function reap(): Promise<void> {
  const lineages = new Map<string, ProcessIdentity[]>();
  for await (const line of createInterface({ input: process.stdin })) {
    // The worker may have died in mid-line.
    if (!/}}$|^{"token":"[^"]*"}$/.test(line)) continue;
    const { token, child }: ReaperLine = JSON.parse(line);
    if (child) lineages.set(token, [...(lineages.get(token) ?? []).slice(-CHILDREN_KEPT), child]);
    else lineages.delete(token);
  }
  await Promise.all([...lineages].map(([token, children]) => endLineage(token, children)));
}

void reap();
