import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { type CallToolResult, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { ToolServer } from '../../agents/backend.js';
import { messageOf } from '../../base/error.js';
import type { AgentTool } from './tool.js';

/** Offers the tools over MCP for as long as `use` runs. They run in this process, where the step's state is. */
export async function serveTools<Result>(
  tools: AgentTool[],
  use: (server: ToolServer) => Promise<Result>,
): Promise<Result> {
  const token = randomBytes(24).toString('hex');
  const sockets = new Set<Socket>();
  const done = new AbortController();
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => {}));
    admit(socket, token, () => {
      serveStdio(() => mcpServer(tools, done.signal), { transport: new StdioServerTransport(socket, socket) });
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use({
      name: 'ray',
      command: process.execPath,
      args: [join(import.meta.dirname, 'tool-bridge.js')],
      env: { RAYMOND_TOOLS_PORT: String((listener.address() as AddressInfo).port), RAYMOND_TOOLS_TOKEN: token },
    });
  } finally {
    done.abort();
    listener.close();
    for (const socket of sockets) socket.destroy();
  }
}

/** Any user of the machine can reach a loopback port, so a connection begins with the token. */
function admit(socket: Socket, token: string, serve: () => void): void {
  socket.once('readable', () => {
    const given: Buffer | null = socket.read(token.length);
    if (given === null) admit(socket, token, serve);
    else if (given.length === token.length && timingSafeEqual(given, Buffer.from(token))) serve();
    else socket.destroy();
  });
}

function mcpServer(tools: AgentTool[], done: AbortSignal): Server {
  // The low-level server passes a service's JSON Schema on as it is, where the other would compile it.
  const server = new Server({ name: 'ray', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: tools.map(({ name, description, parameters }) => {
      return { name, description, inputSchema: { ...parameters, type: 'object' as const } };
    }),
  }));
  server.setRequestHandler('tools/call', async ({ params }): Promise<CallToolResult> => {
    try {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new Error(`no tool named ${params.name}.`);
      return { content: [{ type: 'text', text: await tool.call(params.arguments ?? {}, done) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
    }
  });
  return server;
}
