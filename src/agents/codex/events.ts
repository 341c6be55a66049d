import type { Fault } from '../backend.js';
import { type CliTurn, type TurnState, toolDetail } from '../cli/agent-cli.js';
import { permanent, sentence, serviceFault, usageLimit } from '../faults.js';

export const TITLE: string = 'Codex';
const SIGN_IN: string = "Run `codex login`, or set the provider's API key.";
/** Retries in a row. Without a network Codex retries for ever, and ray retries the turn as well. */
const MAX_RETRIES: number = 2;
const MINUTE_MS: number = 60_000;

export type CodexEvent =
  | { type: 'thread.started'; thread_id: string }
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'turn.completed' }
  | { type: 'turn.failed'; error: { message: string } }
  | { type: 'error'; message: string };

interface Item {
  type: string;
  text?: string;
  command?: string;
  changes?: { path: string }[];
  server?: string;
  tool?: string;
  arguments?: unknown;
}

export function readEvent(event: CodexEvent, state: TurnState, turn: CliTurn): void {
  switch (event.type) {
    case 'thread.started':
      state.id = event.thread_id;
      break;
    case 'item.started':
      readStart(event.item, turn);
      break;
    case 'item.completed':
      state.retries = 0;
      state.awaitedLimit = undefined;
      readItem(event.item, state, turn);
      break;
    case 'turn.completed':
      state.outcome = 'replied';
      break;
    case 'turn.failed':
      state.outcome = faultOf(event.error.message);
      break;
    case 'error':
      if (event.message.startsWith('Reconnecting')) readRetry(event.message, state, turn);
  }
}

function readStart(item: Item, turn: CliTurn): void {
  if (item.type === 'command_execution') turn.onEvent({ type: 'tool', name: 'shell', detail: toolDetail(item) });
  if (item.type === 'mcp_tool_call') {
    turn.onEvent({ type: 'tool', name: `mcp__${item.server}__${item.tool}`, detail: toolDetail(item.arguments) });
  }
}

function readItem(item: Item, state: TurnState, turn: CliTurn): void {
  if (item.type === 'agent_message') {
    const text = String(item.text ?? '');
    state.messages.push(text);
    turn.onEvent({ type: 'text', text });
  }
  for (const change of item.changes ?? []) turn.onEvent({ type: 'tool', name: 'edit', detail: toolDetail(change) });
}

function readRetry(said: string, state: TurnState, turn: CliTurn): void {
  const fault = faultOf(said);
  state.awaitedLimit = /status:? 429/.test(said) ? usageLimit(TITLE, said, undefined) : undefined;
  // Even a refused key gets one retry, which may come with a refreshed token.
  if (++state.retries > (fault.kind === 'transient' ? MAX_RETRIES : 1)) state.abortWith = fault;
  else turn.onEvent({ type: 'notice', text: `${TITLE}: ${sentence(said)}` });
}

function faultOf(said: string): Fault {
  if (/usage limit/i.test(said)) return usageLimit(TITLE, said, resetTime(said, new Date()));
  if (/context window|quota exceeded|invalid_request_error/i.test(said)) {
    return permanent(`${TITLE} failed: ${sentence(said)}`);
  }
  const signedOut = /Missing environment variable|(sign|log) in again/i.test(said);
  const status = signedOut ? 401 : Number(/status:? (\d{3})\b/.exec(said)?.[1]);
  return serviceFault(TITLE, said, status || undefined, SIGN_IN);
}

/** From "at 2:56 PM" (today) or "at Dec 28th, 2026 1:56 PM", in local time. Seconds are cut off, so it rounds up. */
export function resetTime(said: string, now: Date): number | undefined {
  const found = /again at (\w{3} \d+\w\w, \d{4} )?(\d+:\d\d [AP]M)/.exec(said);
  if (!found) return undefined;
  const day = found[1]?.replace(/\w\w,/, ',') ?? now.toDateString();
  return Date.parse(`${day} ${found[2]}`) + MINUTE_MS || undefined;
}
