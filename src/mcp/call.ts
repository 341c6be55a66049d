import type { CallToolResult, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import type { McpRuntime } from './runtime.js';

/** One call of a tool. */
export interface Call {
  runtime: McpRuntime;
  request: ServerContext['mcpReq'];
  /** The client's name for itself. */
  client: string;
  /** Whether the client can put a form to its user. */
  supportsForms: boolean;
  /** Whether it speaks a revision from before 2026, in which a form is a request of the server's. */
  legacy: boolean;
  /** How many questions this call has put to the user so far. */
  round: number;
  /** When the call must have its result, whatever it is waiting for. */
  deadline: number;
}

export type Outcome = CallToolResult | InputRequiredResult;

/** Some clients show a model only the text, and others only the structure, so both hold everything. */
export function resultOf(value: object, isError: boolean = false): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: { ...value }, isError };
}
