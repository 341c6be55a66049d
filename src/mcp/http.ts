import { randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  isInitializeRequest,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import type { McpRuntime } from './runtime.js';
import { createServer } from './server.js';

/** Few clients end their sessions, so past this number the least recently used is closed. Its client reconnects. */
const MAX_SESSIONS = 100;

/** `body` is the request's JSON, which the caller has read within its own limits. */
export type McpEndpoint = (request: Request, body: unknown) => Promise<Response>;

/** Each request stands alone, except with clients from before 2026 that have forms: those need a session. */
export function createEndpoint(runtime: McpRuntime): McpEndpoint {
  const stateless = createMcpHandler(() => createServer(runtime));
  const sessions = new Map<string, SessionTransport>();

  async function openSession(): Promise<SessionTransport> {
    const transport: SessionTransport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id: string): void => void sessions.set(id, transport),
      onsessionclosed: (id: string): void => void sessions.delete(id),
    });
    for (const [id, oldest] of sessions) {
      if (sessions.size < MAX_SESSIONS) break;
      sessions.delete(id);
      await oldest.close();
    }
    await createServer(runtime).connect(transport);
    return transport;
  }

  return async (request: Request, parsedBody: unknown): Promise<Response> => {
    // ray sends nothing unasked, so it offers no standing stream.
    if (request.method === 'GET') return new Response(null, { status: 405, headers: { allow: 'POST, DELETE' } });
    if (isInitializeRequest(parsedBody) && parsedBody.params.capabilities.elicitation) {
      return (await openSession()).handleRequest(request, { parsedBody });
    }
    const id = request.headers.get('mcp-session-id');
    if (id === null) return stateless.fetch(request, { parsedBody });
    const session = sessions.get(id);
    if (!session) {
      const error = { code: -32001, message: 'this session has ended. Connect again; runs are kept.' };
      return Response.json({ jsonrpc: '2.0', id: null, error }, { status: 404 });
    }
    sessions.delete(id);
    sessions.set(id, session);
    return session.handleRequest(request, { parsedBody });
  };
}
