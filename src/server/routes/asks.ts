import * as z from 'zod';
import type { HistoryItem } from '../../runner/views/schemas/history.js';
import { Ask, AsksQuery, ResolvedInput } from '../api/asks.js';
import type { Daemon } from '../daemon.js';
import { PAGE_HEADERS, pageOf } from '../http/paging.js';
import { type App, json, route } from '../http/route.js';
import { askBody, viewIfReadable } from '../views.js';

export function askRoutes(app: App, daemon: Daemon): void {
  route(app, 'get', '/asks', 'List the open asks of every run', {
    query: AsksQuery,
    responses: { 200: { ...json(z.array(Ask), 'Oldest first'), headers: PAGE_HEADERS } },
  }).handle(async (c) => {
    const { workflow_id: workflowId, ...page } = c.req.valid('query');
    const keys = daemon.runs
      .all()
      .filter((run) => !workflowId || run.workflowId === workflowId)
      .flatMap(({ id: runId, asks }) =>
        asks.map(({ id, createdAt }) => ({ runId, askId: id, id: `${runId} ${id}`, order: createdAt })),
      );
    const asks = await pageOf(c, keys, page, ({ runId, askId }) =>
      viewIfReadable(daemon, runId, (run) => {
        const ask = run.asks.get(askId);
        return ask && askBody(daemon, run, ask);
      }),
    );
    return c.json(asks, 200);
  });

  route(app, 'get', '/runs/{id}/pending-asks', "List a run's open asks", {
    responses: { 200: json(z.array(Ask), 'Oldest first') },
  }).handle(async (c) => {
    const run = await daemon.engine.state(c.req.param('id'));
    const asks = [...run.asks.values()].map((ask) => askBody(daemon, run, ask));
    return c.json(asks, 200);
  });

  route(app, 'get', '/runs/{id}/resolved-inputs', "List a run's answers", {
    responses: { 200: json(z.array(ResolvedInput), 'In the order asked') },
  }).handle(async (c) => c.json((await daemon.ray.history(c.req.param('id'))).flatMap(resolvedInput), 200));
}

function resolvedInput(item: HistoryItem): ResolvedInput[] {
  if (item.type !== 'ask' || item.outcome !== 'answered') return [];
  const { ask_id, agent_id, prompt, next_state = '', answer = '', at, closed_at = at, by = '', via = '' } = item;
  const response = { response_text: answer, comment: item.comment };
  return [{ ask_id, agent_id, prompt, next_state, ...response, entered_at: at, resolved_at: closed_at, by, via }];
}
