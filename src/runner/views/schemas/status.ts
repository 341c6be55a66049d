// The runner imports only the types of this folder, so that a plain run loads no zod.
import * as z from 'zod';

export const Time = z.string().meta({ format: 'date-time' });

const Failure = z.object({ code: z.string(), message: z.string() }).meta({ id: 'Failure' });

export const RunStatus = z.enum(['running', 'asking', 'completed', 'failed', 'cancelled']);
export type RunStatus = z.infer<typeof RunStatus>;

export const AgentStatus = z.enum(['ready', 'running', 'asking', 'waiting', 'joining', 'failed', 'ended']);

export const AgentView = z
  .object({
    id: z.string(),
    current_state: z.string(),
    status: AgentStatus,
    scope: z.string(),
    waiting_for: z.string().optional().describe('While its status is `waiting`'),
    waiting_until: Time.optional(),
    session_id: z.string().optional(),
    error: Failure.optional(),
  })
  .meta({ id: 'Agent' });
export type AgentView = z.infer<typeof AgentView>;

export const RunView = z.object({
  run_id: z.string(),
  workflow_id: z.string(),
  status: RunStatus,
  /** Of `main`, or once that has ended, of the first agent that has not. */
  current_state: z.string(),
  agents: z.array(AgentView),
  cost_usd: z.number(),
  budget_usd: z.number().describe('0 for none'),
  started_at: Time,
  updated_at: Time,
  elapsed_seconds: z.number(),
  open_asks: z.number(),
  label: z.string().optional(),
  rewound_from: z.string().optional(),
  result: z.string().optional(),
  error: Failure.optional(),
});
export type RunView = z.infer<typeof RunView>;
