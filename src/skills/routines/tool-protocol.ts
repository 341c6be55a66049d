// What ray and the process that runs a tool.mjs say to each other.
import type { Facts } from './facts.js';

export const TOOL_LIMIT_MS: number = 8000;

export interface ToolRequest {
  tool: string;
  /** Where the reply goes. Stdout is the tool's own. */
  replyFile: string;
  /** Without it the tool is only loaded, for its exports. */
  call?: {
    ctx: Facts;
    state: Record<string, unknown>;
    /** Digests of the keys that were remembered. */
    seen: string[];
    config: Record<string, unknown>;
    input: Record<string, unknown>;
    searxngUrl?: string;
  };
}

export interface ToolReply {
  exports?: { description?: unknown; inputs?: unknown; requiresData?: unknown; configFields?: unknown };
  error?: string;
  data?: unknown;
  state?: Record<string, unknown>;
  remembered?: string[];
}
