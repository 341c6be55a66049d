import type { Daemon } from './daemon.js';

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
