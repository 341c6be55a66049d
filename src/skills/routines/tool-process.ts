import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { nanoid } from 'nanoid';
import { attempt } from '../../base/error.js';
import { sizeText, statOf } from '../../base/files.js';
import { MIB } from '../../base/limits.js';
import { createSupervisor } from '../../process/lineage.js';
import type { Ending, Environment } from '../../process/supervisor.js';
import type { RoutineSettings } from './settings.js';
import { TOOL_LIMIT_MS, type ToolReply, type ToolRequest } from './tool-protocol.js';

export interface ToolContext {
  settings: RoutineSettings;
  env: Environment;
  signal: AbortSignal;
  now(): number;
  /** Gets the end of what the tool printed. */
  log(text: string): void;
  /** The built `routine-tool.js`. By default the one that ships. */
  program?: string;
}

/** Its data and its state together. */
const MAX_REPLY_BYTES: number = MIB;
const LOG_CHARS = 4000;

/** Whatever the tool does, this settles with a reply, and nothing that it started is left running. */
export async function runToolProcess(
  tool: string,
  call: ToolRequest['call'],
  context: ToolContext,
): Promise<ToolReply> {
  const scratch = mkdtempSync(join(tmpdir(), 'ray-tool-'));
  const request: ToolRequest = { tool, call, replyFile: join(scratch, 'reply.json') };
  const supervisor = createSupervisor({ token: `tool-${nanoid()}` });
  const limit = AbortSignal.timeout(TOOL_LIMIT_MS);
  let printed = '';
  const print = (text: string): void => {
    printed = (printed + text).slice(-LOG_CHARS);
  };
  try {
    const ending = await supervisor.run({
      command: process.execPath,
      args: ['--max-old-space-size=512', context.program ?? join(import.meta.dirname, 'routine-tool.js')],
      ...{ cwd: dirname(tool), env: context.env, stdin: JSON.stringify(request), idleMs: 0 },
      ...{ signal: AbortSignal.any([context.signal, limit]), onStdout: print, onStderr: print },
    });
    if (printed.trim()) context.log(printed.trim());
    const reply = readReply(request.replyFile);
    const answered = reply.error !== undefined || (call ? 'data' in reply || reply.state : reply.exports);
    return answered ? reply : { exports: reply.exports, error: explain(ending, limit.aborted) };
  } finally {
    await supervisor.endAll();
    rmSync(scratch, { recursive: true, force: true });
  }
}

function readReply(file: string): ToolReply {
  const size = statOf(file)?.size ?? 0;
  if (size > MAX_REPLY_BYTES) return { error: `its data and state are over ${sizeText(MAX_REPLY_BYTES)}. Return less` };
  // It ended before its reply was whole. How it ended says why.
  return attempt(() => Object(JSON.parse(readFileSync(file, 'utf8')))) ?? {};
}

function explain(ending: Ending, late: boolean): string {
  if (ending.how === 'not-started') return ending.message;
  if (ending.how === 'exited') return `it exited with code ${ending.code} before it returned`;
  if (ending.how === 'signalled') return `it was ended by ${ending.signal}`;
  return late ? `it was ended after ${TOOL_LIMIT_MS / 1000} s` : 'it was interrupted';
}
