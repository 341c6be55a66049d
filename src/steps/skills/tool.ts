/** A tool that a step offers to its agent. To add one, push it to the skillContext's `tools` in `gatherSkills`. */
export interface AgentTool {
  name: string;
  description: string;
  /** The JSON Schema of an object. `call` must check what it is given. */
  parameters: Record<string, unknown>;
  /** The agent gets the text, or the message of what is thrown as a failed call. `signal` fires when the turn ends. */
  call(input: Record<string, unknown>, signal: AbortSignal): string | Promise<string>;
}
