import { AsyncLocalStorage } from 'node:async_hooks';
import { RayError } from '../../base/error.js';
import type { Actor } from '../../machine/ask.js';
import type { McpEndpoint } from '../../mcp/http.js';
import type { AwaitedRun, McpRuntime, StartValues, Workflow } from '../../mcp/runtime.js';
import type { Connection } from '../../process/caller.js';
import type { ResumeRequest, RunHandle } from '../../runner/engine/engine.js';
import type { Daemon } from '../daemon.js';
import type { App } from '../http/route.js';

export function mcpRoutes(app: App, daemon: Daemon): void {
  // One endpoint serves all requests, and an answer must know which connection it came over.
  const connections = new AsyncLocalStorage<Connection>();
  let endpoint: McpEndpoint | undefined;
  app.on(['GET', 'POST', 'DELETE'], '/mcp', async (c) => {
    // The SDK is large, and most daemons never need it.
    const { createEndpoint } = await import('../../mcp/http.js');
    endpoint ??= createEndpoint(runtimeOf(daemon, connections));
    const body = c.req.method === 'POST' ? await c.req.json().catch(refuseBody) : undefined;
    return connections.run(c.env.incoming.socket, endpoint, c.req.raw, body);
  });
}

function runtimeOf(daemon: Daemon, connections: AsyncLocalStorage<Connection>): McpRuntime {
  return {
    ...{ engine: daemon.engine, config: daemon.config, stateDir: daemon.places.state },
    workflows: (): Promise<Workflow[]> => daemon.workflows.list(),
    start: ({ description }: Workflow, given: StartValues): Promise<RunHandle> => daemon.start(description.id, given),
    resume: async (runId: string, { answer, signal, retry }: ResumeRequest): Promise<AwaitedRun> => {
      if (answer)
        return { runId, verdict: await daemon.answer(runId, { ...answer, connection: connections.getStore() }) };
      return signal ? daemon.signal(runId, signal) : daemon.resume(runId, { retry });
    },
    cancel: (runId: string, actor: Actor): Promise<void> => daemon.cancel(runId, actor),
  };
}

function refuseBody(error: unknown): never {
  if (!(error instanceof SyntaxError)) throw error;
  throw new RayError('usage', `the request is not JSON: ${error.message}. /mcp takes JSON-RPC messages.`);
}
