import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { messageOf, RayError } from '../base/error.js';
import { MAX_TEXT_BYTES } from '../base/limits.js';
import { VERSION } from '../runner/version.js';
import { type Call, type Outcome, resultOf } from './call.js';
import type { McpRuntime } from './runtime.js';
import { findTool, listTools } from './tools.js';
import { deadlineFor } from './wait.js';
import { continueAfterForm } from './wait-and-report.js';

/** Room for the largest answer, with the escapes that JSON usually adds. */
export const MAX_MESSAGE_BYTES: number = 2 * MAX_TEXT_BYTES;

const INSTRUCTIONS: string =
  'Each tool that is not named ray_* starts a workflow. A run may stop at a question meant for a person. ' +
  'When a result has a "next" field, do what it says. Runs are saved, and outlive this connection.';

/** The SDK's low-level server, since its high-level one fixes the tools up front and ours follow the disk. */
export function createServer(runtime: McpRuntime): Server {
  const server = new Server(
    { name: 'ray', version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', async () => ({
    tools: (await listTools(runtime)).map(({ describe }) => describe()),
  }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    try {
      return await callTool(callFrom(server, runtime, context), params.name, params.arguments);
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      const code = error instanceof RayError ? error.code : 'internal';
      return resultOf({ error: { code, message: messageOf(error) } }, true);
    }
  });
  return server;
}

async function callTool(call: Call, name: string, args: unknown): Promise<Outcome> {
  // A filled form comes back as the same call again, which must not start a second run.
  const state = call.request.requestState();
  if (state !== undefined) return continueAfterForm(call, String(state));
  const tool = await findTool(call.runtime, name);
  if (tool) return tool.run(call, args ?? {});
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `no tool named ${name}. List the tools again.`);
}

/** Newer clients describe themselves in each request, and older ones once, when they connect. */
function callFrom(server: Server, runtime: McpRuntime, { mcpReq: request }: ServerContext): Call {
  const envelope: Record<string, unknown> = request.envelope ?? {};
  const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  const info = envelope[CLIENT_INFO_META_KEY] as Implementation | undefined;
  const { elicitation } = capabilities ?? server.getClientCapabilities() ?? {};
  // A client that names no mode has forms.
  const supportsForms = elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
  const client = (info ?? server.getClientVersion())?.name.slice(0, 100) ?? 'an MCP client';
  return {
    runtime,
    request,
    client,
    supportsForms,
    legacy: capabilities === undefined,
    round: 0,
    deadline: deadlineFor(runtime),
  };
}
