import * as z from 'zod';
import { statusOf } from '../machine/run.js';
import { isoTime, viewAsk } from '../runner/views/asks.js';
import { viewRun } from '../runner/views/status.js';
import { resultOf } from './call.js';
import { answer, conduct } from './conduct.js';
import type { Host } from './host.js';
import { defineTool, type Tool } from './tool.js';

const LISTED_RUNS = 20;
const runId: z.ZodString = z.string().describe('The run_id of an earlier result.');

export const statusTool: Tool = defineTool(
  {
    name: 'ray_status',
    description: `Shows where a run stands, with its open questions. Without run_id, lists the ${LISTED_RUNS} latest runs.`,
    annotations: { readOnlyHint: true },
  },
  { run_id: runId.optional() },
  async ({ host }, { run_id }) => {
    if (run_id === undefined) return resultOf({ runs: await latestRuns(host) });
    const run = await host.engine.state(run_id);
    const blobs = host.engine.blobs(run_id);
    return resultOf({ ...viewRun(run, blobs), asks: [...run.asks.values()].map((ask) => viewAsk(run, ask, blobs)) });
  },
);

export const answerTool: Tool = defineTool(
  {
    name: 'ray_answer',
    description:
      "Passes on the user's answer to a run's question, and waits for the result or the next question. " +
      'Never make up an answer. Repeating a call is safe.',
    annotations: { idempotentHint: true },
  },
  {
    run_id: runId,
    ask_id: z.string().describe("The question's ask_id."),
    answer: z.string().describe('One of the options if there are any, JSON if there is a schema, else any text.'),
  },
  (call, args) =>
    answer(call, args.run_id, { askId: args.ask_id, text: args.answer, by: `the model in ${call.client}` }),
);

export const resumeTool: Tool = defineTool(
  {
    name: 'ray_resume',
    description: 'Goes on with a run without answering it, and waits for its result or its next question.',
  },
  { run_id: runId, retry: z.boolean().default(false).describe('Try failed steps again, which may cost money.') },
  async (call, { run_id, retry }) => {
    const { engine } = call.host;
    const { seq } = await engine.state(run_id);
    if (retry || !(await engine.isActive(run_id))) return conduct(call, await call.host.resume(run_id, { retry }), seq);
    return conduct(call, { runId: run_id, verdict: { kind: 'none' } }, seq);
  },
);

export const cancelTool: Tool = defineTool(
  { name: 'ray_cancel', description: 'Ends a run for good.', annotations: { destructiveHint: true } },
  { run_id: runId },
  async ({ host, client }, { run_id }) => {
    await host.cancel(run_id, { by: `the model in ${client}`, via: 'mcp' });
    return resultOf({ run_id, status: 'cancelled' });
  },
);

async function latestRuns({ engine }: Host): Promise<object[]> {
  const runs: { run_id: string; workflow_id: string; status: string; startedAt: number }[] = [];
  for (const id of await engine.ids()) {
    // A damaged run hides no other, and asking for it by its id says what is wrong.
    const run = await engine.state(id).catch(() => undefined);
    if (run)
      runs.push({ run_id: id, workflow_id: run.setup.workflowId, status: statusOf(run), startedAt: run.startedAt });
  }
  const latest = runs.sort((a, b) => b.startedAt - a.startedAt).slice(0, LISTED_RUNS);
  return latest.map(({ startedAt, ...run }) => ({ ...run, started_at: isoTime(startedAt) }));
}
