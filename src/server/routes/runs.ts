import * as z from 'zod';
import { Graph, GraphQuery } from '../api/graph.js';
import { HistoryItem } from '../api/history.js';
import { Run, RunsQuery } from '../api/runs.js';
import type { Daemon } from '../daemon.js';
import { graphOfRun } from '../graph.js';
import { PAGE_HEADERS, pageOf } from '../http/paging.js';
import { type App, ERRORS, IdParams, json } from '../http/route.js';
import { runBody, viewIfReadable } from '../views.js';

export function runRoutes(app: App, daemon: Daemon): void {
  app.openapi(
    {
      method: 'get',
      path: '/runs',
      summary: 'List the runs',
      request: { query: RunsQuery },
      responses: { 200: { ...json(z.array(Run), 'Newest first'), headers: PAGE_HEADERS }, ...ERRORS },
    },
    async (c) => {
      const { status, workflow_id: workflowId, ...page } = c.req.valid('query');
      const keys = daemon.runs
        .all()
        .filter(
          (run) => (!status?.length || status.includes(run.status)) && (!workflowId || run.workflowId === workflowId),
        )
        .map(({ id, startedAt }) => ({ id, order: -startedAt }));
      const runs = await pageOf(c, keys, page, ({ id }) => viewIfReadable(daemon, id, (run) => runBody(daemon, run)));
      return c.json(runs, 200);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}',
      summary: 'Show a run',
      request: { params: IdParams },
      responses: { 200: json(Run, 'The run'), ...ERRORS },
    },
    async (c) => {
      const { id } = c.req.valid('param');
      // Refresh the index, so that a list fetched after this reply is at least as new.
      await daemon.runs.refresh(id);
      return c.json(runBody(daemon, await daemon.engine.state(id)), 200);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/history',
      summary: "List a run's steps and asks",
      request: { params: IdParams },
      responses: { 200: json(z.array(HistoryItem), 'In the order they began'), ...ERRORS },
    },
    async (c) => c.json(await daemon.ray.history(c.req.valid('param').id), 200),
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/graph',
      summary: "Show a run's workflow, and where each agent is",
      request: { params: IdParams, query: GraphQuery },
      responses: { 200: json(Graph, 'The graph'), ...ERRORS },
    },
    async (c) => c.json(await graphOfRun(daemon, c.req.valid('param').id, c.req.valid('query').scope), 200),
  );
}
