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
    waiting_for: z
      .enum(['time', 'event', 'retry', 'back-off', 'usage-limit'])
      .optional()
      .describe('While its status is `waiting`'),
    waiting_event: z.string().optional(),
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
  steps: z.number().optional(),
  tokens: z.number().optional(),
  work_seconds: z.number().optional().describe('How long at least one step was running'),
  limits: z
    .object({ steps: z.number().optional(), time_seconds: z.number().optional(), tokens: z.number().optional() })
    .optional(),
  paused: z.boolean().optional().describe('No step starts until a resume'),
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
