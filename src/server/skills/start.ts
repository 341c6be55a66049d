import { resolverFor } from '../../runner/skills/resolver.js';
import type { PlannedRun, RunOrder } from '../../skills/routines/firing.js';
import type { Daemon } from '../daemon.js';

/** The least that counts as a budget, since 0 means none, and as a change of one. */
const LEAST_USD = 1e-5;

/** Plans a skill as an ordinary run. */
export async function planSkill(daemon: Daemon, request: RunOrder): Promise<PlannedRun> {
  const { skill, input, labels, routine, mostUsd } = request;
  const workflow = `skill:${skill.name}`;
  const { scope } = await resolverFor(daemon.places, daemon.project).resolve(workflow, daemon.project);
  const manifest = scope.manifest();
  const options = {
    ...{ workflow, labels, routine },
    input: routine && manifest.input.mode === 'none' ? undefined : input,
    workingDirectory: manifest.workingDirectory === undefined ? daemon.options.workdir : undefined,
  };
  const plan = await daemon.plan(options);
  if (mostUsd !== undefined) plan.settings.budgetUsd = Math.min(plan.settings.budgetUsd || mostUsd, mostUsd);
  return { runId: plan.runId, start: (): Promise<unknown> => daemon.startPlan(plan) };
}

/** A run that asks spends nothing, and may be answered on another day. It is looked at again when it goes on. */
export async function limitRun(daemon: Daemon, runId: string, mostUsd: number): Promise<void> {
  if (daemon.draining.aborted || daemon.runs.get(runId)?.status !== 'running') return;
  const { settings, ending } = await daemon.engine.state(runId);
  const budgetUsd = Math.max(LEAST_USD, Number(mostUsd.toFixed(6)));
  if (ending || (settings.budgetUsd > 0 && settings.budgetUsd < budgetUsd + LEAST_USD)) return;
  await daemon.resume(runId, { settings: { budgetUsd }, retry: false });
}
