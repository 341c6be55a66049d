import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { attempt } from '../../base/error.js';
import type { Steer } from '../../machine/agent.js';
import type { StepRequest } from '../../machine/step.js';

/** File events do not cross a network file system, where a cluster's worker may be. */
const POLL_MS = 200;
/** Reaches back to a text that was recorded between the step's request and its start. */
const LOOK_BACK_BYTES: number = 64 * 1024;

/** Follows the end of a journal for texts sent to a step's agent. One that is missed goes with the next prompt. */
export function watchSteering(
  journal: string,
  { agentId, seq = 0 }: StepRequest,
  onSteer: (steer: Steer) => void,
): () => void {
  let offset: number | undefined;
  function read(): void {
    const fd = openSync(journal, 'r');
    try {
      const { size } = fstatSync(fd);
      offset ??= Math.max(0, size - LOOK_BACK_BYTES);
      const bytes = Buffer.allocUnsafe(Math.max(0, size - offset));
      const end = bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, offset)).lastIndexOf('\n') + 1;
      offset += end;
      for (const [line] of bytes
        .toString('utf8', 0, end)
        .matchAll(/(?<=^|\n)\{"seq":\d+,"at":\d+,"type":"steer_received",[^\n]*/g)) {
        const entry = JSON.parse(line);
        if (entry.seq > seq && entry.agentId === agentId) onSteer({ seq: entry.seq, text: entry.text });
      }
    } finally {
      closeSync(fd);
    }
  }
  const timer = setInterval(() => attempt(read), POLL_MS);
  return (): void => clearInterval(timer);
}
