// The routes that send a run something other than an answer: an event, or a text that steers an agent.
import * as z from 'zod';
import { type RunStatus, statusOf } from '../../machine/run.js';
import { Recorded, Steer } from '../api/runs.js';
import type { Daemon } from '../daemon.js';
import { actorOf } from '../http/access.js';
import { decodeBody } from '../http/body.js';
import { refuseMisspelt } from '../http/errors.js';
import { type App, json, requiredJson, route } from '../http/route.js';

const Headers = z.object({
  'idempotency-key': z.string().min(1).max(255).optional().describe('A repeat with the same key does nothing'),
});

export function messageRoutes(app: App, daemon: Daemon): void {
  const status = async (runId: string): Promise<RunStatus> => statusOf(await daemon.engine.state(runId));

  route(app, 'post', '/runs/{id}/events/{event}', 'Send an event to the state that waits for it', {
    headers: Headers,
    body: { description: "That state's input, as UTF-8 text", content: { '*/*': { schema: { type: 'string' } } } },
    responses: { 200: json(Recorded, 'The event is on disk. One that comes early is kept.') },
  }).handle(async (c) => {
    const { id, event } = c.req.param();
    const input = decodeBody(Buffer.from(await c.req.arrayBuffer()), 'Convert it, or encode it as text.');
    await daemon.signal(id, { event, input, id: c.req.valid('header')['idempotency-key'], ...actorOf(c) });
    return c.json({ run_id: id, status: await status(id) }, 200);
  });

  route(app, 'post', '/runs/{id}/steer', 'Send a text to an agent', {
    headers: Headers,
    body: requiredJson(Steer, 'What to tell it'),
    responses: { 200: json(Recorded, 'The text is on disk') },
  }).handle(async (c) => {
    const { id } = c.req.param();
    const { text, agent_id: agentId, by } = c.req.valid('json');
    refuseMisspelt(Steer, await c.req.json());
    const key = c.req.valid('header')['idempotency-key'];
    await daemon.engine.steer(id, { text, agentId: agentId || undefined, id: key, ...actorOf(c, by) });
    await daemon.runs.refresh(id);
    return c.json({ run_id: id, status: await status(id) }, 200);
  });
}
