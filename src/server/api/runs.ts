import * as z from 'zod';
import { RunStatus, RunView } from '../../runner/views/schemas/status.js';
import { By, commaList, component, PageQuery, Time, Usd } from './common.js';

export { AgentStatus, type AgentView as Agent, RunStatus } from '../../runner/views/schemas/status.js';

export const Run = RunView.extend({ origin: z.enum(['cli', 'daemon', 'library']) }).meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

export const RunsQuery = PageQuery.extend({
  status: commaList(RunStatus).optional().describe('One status, or several with commas between'),
  workflow_id: z.string().optional(),
});

const WithoutNul = z.string().regex(/^[^\0]*$/, 'must not hold a NUL');

export const StartRun = component('StartRun', {
  workflow_id: z.string().max(1000).min(1),
  input: z.string().nullish(),
  budget: Usd.nullish().describe("USD. Left out or 0: the manifest's, else the config's."),
  model: WithoutNul.nullish(),
  working_directory: WithoutNul.nullish(),
  environment: z.record(z.string().regex(/^[^=\0]+$/), WithoutNul).nullish(),
});
export type StartRun = z.input<typeof StartRun>;

export const Started = z.object({ run_id: z.string(), status: RunStatus, started_at: Time }).meta({ id: 'Started' });
export type Started = z.infer<typeof Started>;

export const Cancel = z.object({ by: By });

export const Cancelled = z.object({ run_id: z.string(), status: z.literal('cancelled') });

export const Retry = z.object({ budget: Usd.nullish().describe("Replaces the run's budget; 0 for none") });

export const Retried = z.object({ run_id: z.string(), status: RunStatus });
export type Retried = z.infer<typeof Retried>;

export const Rewind = z.object({
  to: z.union([z.string().min(1), z.number()]).describe("A step's id or number, or an ask's id, from the history"),
  budget: Retry.shape.budget,
});

export const Rewound = z.object({
  run_id: z.string().describe('The new run, which goes on at once'),
  status: RunStatus,
  rewound_from: z.string(),
});
export type Rewound = z.infer<typeof Rewound>;
