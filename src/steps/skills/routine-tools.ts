import { asData } from '../../skills/routines/briefing.js';
import type { ToolHost } from '../../skills/routines/tool-process.js';
import type { LibrarySkill } from '../../skills/skill.js';
import type { Step } from '../context.js';
import type { Kit } from './kit.js';
import type { AgentTool } from './tool.js';

/** The `tool.mjs` of the routine that fired this run, and of each enabled one that the step has. */
export async function routineTools(step: Step, kit: Kit): Promise<AgentTool[]> {
  const { library } = await step.context.skills();
  const { routine } = step.request.setup.labels;
  const fired = routine ? library.find(routine) : undefined;
  const held = [...kit.held.values()]
    .map(({ skill }) => skill)
    .filter(({ enabled, name }) => enabled && name !== routine);
  const skills = [...(fired ? [fired] : []), ...held].filter((skill) => skill.routine?.tool);
  return (await Promise.all(skills.map((skill) => toolOf(step, skill)))).flat();
}

async function toolOf({ context }: Step, skill: LibrarySkill): Promise<AgentTool[]> {
  const { callTool, knownExports, loadExports } = await import('../../skills/routines/tool.js');
  // A copy that replaced the one that fired has been neither enabled nor run by hand.
  if (!skill.enabled && !knownExports(skill)) return [];
  const log = (text: string): void => context.onNote({ kind: 'notice', text: `${skill.name}: ${text}` });
  const settings = await (await context.skills()).routines();
  const host: ToolHost = { settings, env: context.env, signal: context.signal, now: Date.now, log };
  const { description, inputs } = await loadExports(skill, host);
  const properties = Object.entries(inputs).map(([name, text]) => [
    name,
    { type: ['string', 'null'], description: text },
  ]);
  const call = async (input: Record<string, unknown>, signal: AbortSignal): Promise<string> => {
    const wrong = Object.keys(inputs).find((name) => typeof (input[name] ?? '') !== 'string');
    if (wrong) throw new Error(`${wrong} must be text or null.`);
    const { data, missing, keep } = await callTool(skill, { ...host, signal }, input);
    keep();
    if (missing) throw new Error(missing);
    return asData(data);
  };
  return [
    {
      // Model APIs take 64 plain characters, and the agent CLI puts the server's name in front.
      name: `fetch_${skill.name.replace(/\W/g, '_').slice(0, 40)}`,
      description: skill.routine?.toolDescription ?? description ?? `Fetches fresh data for the skill ${skill.name}.`,
      parameters: { properties: Object.fromEntries(properties) },
      call,
    },
  ];
}
