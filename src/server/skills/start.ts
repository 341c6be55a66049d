import { planRun } from '../../runner/plan.js';
import { resolverFor } from '../../runner/resolver.js';
import type { RunOrder } from '../../skills/routines/firing.js';
import type { Daemon } from '../daemon.js';

/** Starts a skill as an ordinary run, and gives its id. */
export async function startSkill(daemon: Daemon, { skill, input, labels, mostUsd }: RunOrder): Promise<string> {
  const workflow = `skill:${skill.name}`;
  const { scope } = await resolverFor(daemon.places, daemon.project).resolve(workflow, daemon.project);
  const manifest = scope.manifest();
  const options = {
    ...{ workflow, labels },
    input: labels.routine && manifest.input.mode === 'none' ? undefined : input,
    workingDirectory: manifest.workingDirectory === undefined ? daemon.options.workdir : undefined,
  };
  const plan = await planRun(options, daemon.places, 'daemon');
  if (mostUsd !== undefined) plan.settings.budgetUsd = Math.min(plan.settings.budgetUsd || mostUsd, mostUsd);
  return (await daemon.startPlan(plan)).runId;
}
