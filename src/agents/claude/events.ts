import type { Fault } from '../backend.js';
import { type CliTurn, type Progress, toolDetail } from '../cli/agent-cli.js';
import { conversationMissing, lasting, sentence, serviceFault, usageLimit } from '../faults.js';

export const TITLE: string = 'Claude Code';
const SIGN_IN: string = 'Run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.';

export type ClaudeEvent =
  | { type: 'system'; subtype: 'init'; session_id: string; mcp_servers?: { name: string; status: string }[] }
  | RetryEvent
  | AssistantEvent
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } }
  | ResultEvent;

interface RetryEvent {
  type: 'system';
  subtype: 'api_retry';
  attempt: number;
  error: string;
  error_status: number | null;
}

interface AssistantEvent {
  type: 'assistant';
  uuid: string;
  parent_tool_use_id?: string | null;
  /** Set on a message that Claude Code made up to report a failure. */
  error?: string;
  message: { content: { type: string; text?: string; name?: string; input?: unknown }[] };
}

interface ResultEvent {
  type: 'result';
  subtype: string;
  is_error?: boolean;
  session_id?: string;
  result?: string;
  errors?: string[];
  api_error_status?: number | null;
  total_cost_usd?: number;
  model_usage_since_last_result?: Record<string, { costUSD?: number }>;
  permission_denials?: { tool_name: string; tool_input: unknown }[];
}

export function readEvent(event: ClaudeEvent, progress: Progress, turn: CliTurn): void {
  if (event.type === 'assistant') readMessage(event, progress, turn);
  else if (event.type === 'result') readResult(event, progress, turn);
  else if (event.type === 'rate_limit_event') {
    const { status, resetsAt } = event.rate_limit_info;
    progress.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
  } else if (event.type === 'system' && event.subtype === 'api_retry') readRetry(event, progress, turn);
  else if (event.type === 'system' && event.subtype === 'init') {
    progress.id = event.session_id;
    progress.outcome = undefined;
    for (const { name, status } of event.mcp_servers ?? []) {
      if (status !== 'failed' || !turn.launchers.some((launcher) => launcher.name === name)) continue;
      turn.onEvent({ type: 'notice', text: `The tool server ${name} did not start, so its tools are missing.` });
    }
  }
}

function readMessage(event: AssistantEvent, progress: Progress, turn: CliTurn): void {
  progress.refusal = event.error;
  if (event.error) return;
  const own = !event.parent_tool_use_id;
  // If an empty reply follows a tool call, resuming at the call would drop its result.
  if (own) progress.at = event.message.content.some(({ type }) => type === 'tool_use') ? undefined : event.uuid;
  for (const { type, text, name, input } of event.message.content) {
    if (type === 'text' && text && own) turn.onEvent({ type: 'text', text });
    if (type === 'tool_use' && name) turn.onEvent({ type: 'tool', name, detail: toolDetail(input) });
  }
}

function readRetry({ attempt, error, error_status }: RetryEvent, progress: Progress, turn: CliTurn): void {
  const said = error_status ? `${error} (HTTP ${error_status})` : error;
  // The first retry may succeed, with a refreshed token.
  if (error_status === 401 && attempt > 1) progress.giveUp = serviceFault(TITLE, said, 401, SIGN_IN);
  else turn.onEvent({ type: 'notice', text: `${TITLE} is retrying after ${said}.` });
}

function readResult(event: ResultEvent, progress: Progress, turn: CliTurn): void {
  progress.id ??= event.session_id;
  progress.costUsd = (progress.costUsd ?? 0) + costOf(event, turn);
  const failed = event.is_error || event.subtype !== 'success';
  progress.outcome = failed ? { fault: faultOf(event, progress, turn) } : { text: String(event.result ?? '') };
  const denied = new Map(event.permission_denials?.map((denial) => [denial.tool_name, denial.tool_input]));
  for (const [tool, input] of denied) {
    const text =
      `${TITLE} was denied ${tool} (${toolDetail(input)}). To allow it, add \`allowed_tools: [${tool}]\` ` +
      "to the state's frontmatter, or pass --dangerously-skip-permissions.";
    turn.onEvent({ type: 'notice', text });
  }
}

/** `total_cost_usd` includes the turns that a fork inherited, so it serves only where the other field is missing. */
function costOf(event: ResultEvent, { from }: CliTurn): number {
  const usage = event.model_usage_since_last_result;
  if (usage) return Object.values(usage).reduce((sum, { costUSD }) => sum + (Number(costUSD) || 0), 0);
  return from && event.is_error ? 0 : Number(event.total_cost_usd) || 0;
}

function faultOf(event: ResultEvent, { refusal, resetsAt }: Progress, { from }: CliTurn): Fault {
  const said = String(event.result || event.errors?.join(' ') || event.subtype);
  if (from && /No (conversation|message) found/.test(said)) return conversationMissing(TITLE, from.id);
  if ((refusal === 'rate_limit' && resetsAt) || /hit your .{0,30}limit|usage limit|out of extra usage/i.test(said)) {
    return usageLimit(TITLE, said, resetsAt);
  }
  if (said.includes('--allow-account-switch')) {
    return lasting(`${TITLE} failed: ${sentence(said)} Flags go in \`backend.options.args\` in workflow.yaml.`);
  }
  if (refusal === 'authentication_failed') return serviceFault(TITLE, said, 401, SIGN_IN);
  if (['billing_error', 'invalid_request'].includes(refusal ?? '') || event.subtype.startsWith('error_max_')) {
    return lasting(`${TITLE} failed: ${sentence(said)}`);
  }
  return serviceFault(TITLE, said, event.api_error_status ?? undefined, SIGN_IN);
}
