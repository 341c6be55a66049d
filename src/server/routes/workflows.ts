import * as z from 'zod';
import { Graph } from '../api/graph.js';
import { Problem, Workflow } from '../api/workflows.js';
import type { Daemon } from '../daemon.js';
import { graphOf } from '../graph.js';
import { type App, ERRORS, IdParams, json } from '../http/route.js';

export function workflowRoutes(app: App, { workflows, runs }: Daemon): void {
  const list = async (): Promise<Workflow[]> => (await workflows.list()).map(({ description }) => description);
  const listing = { 200: json(z.array(Workflow), 'Sorted by id') };
  const request = { params: IdParams };

  app.openapi({ method: 'get', path: '/workflows', summary: 'List the workflows', responses: listing }, async (c) =>
    c.json(await list(), 200),
  );

  app.openapi(
    { method: 'post', path: '/workflows/rescan', summary: 'Look at the disk again', responses: listing },
    async (c) => {
      await workflows.rescan();
      return c.json(await list(), 200);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/workflows/{id}',
      summary: 'Show a workflow',
      request,
      responses: { 200: json(Workflow, 'The workflow'), ...ERRORS },
    },
    async (c) => {
      await workflows.rescanIfStale();
      return c.json((await workflows.get(c.req.valid('param').id)).description, 200);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/workflows/{id}/graph',
      summary: "Show a workflow's states and transitions",
      request,
      responses: { 200: json(Graph, 'The graph'), ...ERRORS },
    },
    async (c) => c.json(graphOf((await workflows.get(c.req.valid('param').id)).entry.scope), 200),
  );

  app.openapi(
    {
      method: 'get',
      path: '/problems',
      summary: 'List the workflows and runs that are left out',
      responses: { 200: json(z.array(Problem), 'Each with its reason') },
    },
    async (c) => {
      await workflows.rescanIfStale();
      const problems: Problem[] = workflows.problems.map((problem) => ({ ...problem, kind: 'workflow' }));
      for (const runId of [...runs.problems.keys()]) await runs.refresh(runId);
      for (const [path, error] of runs.problems) problems.push({ path, error, kind: 'run' });
      return c.json(problems, 200);
    },
  );
}
