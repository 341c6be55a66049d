import type { Failure } from '../../machine/agent.js';
import type { Verdict } from '../../machine/ask.js';
import { agentOf, MAIN, type Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { secretsOf } from '../../steps/secrets/find.js';
import { maskingBlobs } from '../../steps/secrets/masking-blobs.js';
import type { Stop } from '../engine/engine.js';
import { viewAsk } from './asks.js';
import type { Asking } from './schemas/asking.js';
import type { AgentView } from './schemas/status.js';
import { viewAgent } from './status.js';

/** Where a run stands when a start or a resume returns. The CLI prints these objects as they are. */
export type Report = Asking | Completed | Failed;

export interface Completed {
  status: 'completed';
  run_id: string;
  cost_usd: number;
  result: string;
}

export interface Failed {
  status: 'failed' | 'cancelled';
  run_id: string;
  cost_usd: number;
  error: Failure;
}

/** Only for a caller that asked to detach: its time is up, and the run goes on. */
export interface Running {
  status: 'running';
  run_id: string;
  cost_usd: number;
  /** Those that have not ended. */
  agents: AgentView[];
  /** Why the last answer was not applied. */
  error?: string;
}

export function reportRunning({ run, verdict }: Stop): Running {
  const agents = [...run.agents.values()].flatMap((agent) => (agent.status === 'ended' ? [] : viewAgent(run, agent)));
  return { status: 'running', run_id: run.id, cost_usd: run.costUsd, agents, error: whyNotApplied(verdict) };
}

/** The report for the caller that runs in this process, and so has the secrets: its result holds their real values. */
export function revealResult(stop: Stop, blobs: Blobs): Report {
  const report = reportOn(stop, blobs);
  const { result = '' } = agentOf(stop.run, MAIN);
  if (report.status !== 'completed' || typeof result === 'string' || !result.masks) return report;
  return { ...report, result: maskingBlobs(blobs, secretsOf(stop.run.setup)).getText(result) };
}

export function reportOn({ run, verdict, interrupted, warning }: Stop, blobs: Blobs): Report {
  const base = { run_id: run.id, cost_usd: run.costUsd };
  const fail = (error: Failure): Failed => ({ status: 'failed', ...base, error });
  const error = whyNotApplied(verdict);
  if (run.ending?.status === 'cancelled') {
    return { status: 'cancelled', ...base, error: { code: 'cancelled', message: `run ${run.id} was cancelled.` } };
  }
  if (interrupted) return fail({ code: 'interrupted', message: 'interrupted. The run is kept.' });
  const [asking, ...pending] = [...run.asks.values()].map((ask) => viewAsk(run, ask, blobs));
  if (asking) {
    // A caller would take a bare refusal to be about the ask that is shown.
    const elsewhere = verdict.kind === 'refused' && verdict.askId !== asking.ask_id;
    return {
      ...{ status: 'asking', run_id: run.id, workflow: run.setup.workflow, asking, pending_count: pending.length },
      resume: `ray --resume ${run.id} --input "[your response]"`,
      pending: pending.length > 0 ? pending : undefined,
      error: elsewhere ? `The answer to ${verdict.askId}, which is still pending, was refused. ${error}` : error,
      warning,
      failed: failedAgents(run),
    };
  }
  // Exit 0 after an answer would be taken for that answer's effect.
  if (error) {
    const message = `${error} A resume with no answer says how the run went on without it.`;
    return fail({ code: verdict.kind === 'late' ? 'answer_late' : 'answer_not_applied', message });
  }
  if (run.ending?.status === 'failed') return fail(run.ending.failure);
  if (!run.ending && run.paused) return fail({ code: 'paused', message: 'paused. The run is kept.' });
  if (!run.ending) return fail({ code: 'waiting', message: 'the run is waiting for a timer or an event.' });
  return { status: 'completed', ...base, result: blobs.getText(agentOf(run, MAIN).result ?? '') };
}

export function whyNotApplied(verdict: Verdict): string | undefined {
  return 'message' in verdict ? verdict.message : undefined;
}

function failedAgents(run: Run): Asking['failed'] {
  const failed = [...run.failed].flatMap((id) => {
    const { state, failure } = agentOf(run, id);
    return failure ? [{ agent_id: id, state, error: failure }] : [];
  });
  return failed.length > 0 ? failed : undefined;
}
