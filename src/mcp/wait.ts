import { setTimeout } from 'node:timers/promises';
import { clip } from '../base/clip.js';
import { hasWork, isSettled } from '../machine/advance.js';
import type { JournalEntry } from '../machine/events.js';
import type { Run } from '../machine/run.js';
import { DEFAULT_MCP_WAIT_S } from '../runner/config/defaults.js';
import type { Call } from './call.js';
import type { AwaitedRun, McpRuntime } from './runtime.js';

const POLL_MS = 100;
const HEARTBEAT_MS = 10_000;
const MAX_MESSAGE_LENGTH = 500;

/** For a call that begins now. */
export function deadlineFor({ config }: McpRuntime): number {
  return Date.now() + ((config.mcp?.wait ?? DEFAULT_MCP_WAIT_S) * 1000 || Number.POSITIVE_INFINITY);
}

/** Whether an agent waits for an event, and none has anything else to do now. */
export function needsEvent(run: Run): boolean {
  return run.listening.size > 0 && !hasWork(run, Date.now());
}

/** Returns once the run asks, ends or pauses, or the call has lasted long enough. The run goes on whatever becomes of the call. */
export async function waitForRun(call: Call, { runId, stopped }: AwaitedRun, after: number): Promise<void> {
  const { engine } = call.runtime;
  const reportProgress = progressOf(call, runId, after);
  let fault: { error: unknown } | undefined;
  stopped?.catch((error) => {
    fault = { error };
  });
  for (;;) {
    const run = await engine.state(runId);
    // The caller may be the one to send the event, so it hears when such a wait begins.
    const settled = isSettled(run) || run.asks.size > 0 || (run.seq > after && needsEvent(run));
    await reportProgress();
    if (fault) throw fault.error;
    if (settled || Date.now() >= call.deadline || call.request.signal.aborted) return;
    // No process is running it any more, so waiting would not help.
    if (!stopped && !(await engine.isActive(runId))) return;
    await setTimeout(POLL_MS);
  }
}

/** MCP requires `progress` to rise with each notification, even across forms, so it is the journal's `seq`. */
function progressOf({ runtime, request }: Call, runId: string, after: number): () => Promise<void> {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return async (): Promise<void> => {};
  const journal = runtime.engine.journal(runId);
  let last = { seq: after, heartbeats: 0, at: Date.now() };
  const send = (seq: number, heartbeats: number, text: string): Promise<void> => {
    last = { seq, heartbeats, at: Date.now() };
    const params = {
      progressToken,
      progress: seq + heartbeats / (heartbeats + 1),
      message: clip(text, MAX_MESSAGE_LENGTH),
    };
    return request.notify({ method: 'notifications/progress', params });
  };
  return async (): Promise<void> => {
    for await (const entry of journal.read()) {
      const text = entry.seq > after ? describe(entry) : undefined;
      if (text !== undefined) await send(entry.seq, 0, text);
    }
    if (Date.now() - last.at >= HEARTBEAT_MS) await send(last.seq, last.heartbeats + 1, `${runId} is still running`);
  };
}

function describe(entry: JournalEntry): string | undefined {
  switch (entry.type) {
    case 'run_started':
      return `run ${entry.runId}`;
    case 'step_started':
      return `[${entry.agentId}] ${entry.state}`;
    case 'step_failed':
      return `[${entry.agentId}] ${entry.failure.message}`;
    case 'note':
      return entry.kind === 'print' || entry.kind === 'notice' ? entry.text.trim() : undefined;
    default:
      return undefined;
  }
}
