import { join } from 'node:path';
import { planRun } from '../../runner/plan.js';
import { resolverFor } from '../../runner/resolver.js';
import type { RunOrder } from '../../skills/routines/firing.js';
import type { LibrarySkill } from '../../skills/skill.js';
import { Kit } from '../../steps/skills/kit.js';
import { tellSkill, textOf } from '../../steps/skills/wording.js';
import { writeWhole } from '../../workflow/files.js';
import type { Daemon } from '../daemon.js';

/** Starts a skill as an ordinary run, and gives its id. */
export async function startSkill(daemon: Daemon, { skill, input, labels, mostUsd }: RunOrder): Promise<string> {
  const { workflow, lead } = targetOf(skill);
  const { scope } = await resolverFor(daemon.places, daemon.project).resolve(workflow, daemon.project);
  const manifest = scope.manifest();
  const options = {
    ...{ workflow, labels },
    input: labels.routine && manifest.input.mode === 'none' ? undefined : lead + input,
    workingDirectory: manifest.workingDirectory === undefined ? daemon.options.workdir : undefined,
  };
  const plan = await planRun(options, daemon.places, 'daemon');
  if (mostUsd !== undefined) plan.settings.budgetUsd = Math.min(plan.settings.budgetUsd || mostUsd, mostUsd);
  return (await daemon.startPlan(plan)).runId;
}

/** `skill:NAME` refuses a disabled skill, and *Run now* skips that switch. */
function targetOf(skill: LibrarySkill): { workflow: string; lead: string } {
  if (skill.status !== 'disabled') return { workflow: `skill:${skill.name}`, lead: '' };
  if (skill.kind === 'workflow' && skill.folder) return { workflow: skill.folder, lead: '' };
  const workflow = join(skill.dataDir, 'by-hand', skill.name);
  writeWhole(join(workflow, 'workflow.yaml'), `${JSON.stringify({ id: skill.name, name: skill.label, skills: [] })}\n`);
  writeWhole(join(workflow, '1_PROMPT.md'), '{{input}}\n');
  const { first, rest } = tellSkill(new Kit(undefined, false), skill, textOf({ skill }));
  return { workflow, lead: [first, ...rest, 'Carry out the skill above.\n\n'].filter(Boolean).join('\n\n') };
}
