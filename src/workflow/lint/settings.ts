import { didYouMean } from '../../language/states/suggest.js';
import { splitFrontmatter } from '../../language/yaml/frontmatter.js';
import type { StateNode } from '../analysis/graph.js';
import type { Resolver, Scope } from '../scope/scope.js';
import { note, type StateFinding } from './finding.js';

const BACKENDS: string[] = ['claude', 'claude-code', 'codex', 'pi', 'command'];
const CLAUDE_ALIASES: string[] = ['opus', 'sonnet', 'haiku', 'fable', 'opusplan', 'best', 'default'];
const CLAUDE_EFFORTS: string[] = ['low', 'medium', 'high', 'xhigh', 'max'];

/** Models and efforts are checked for Claude only, since other backends have open lists. */
export function checkSettings(scope: Scope, { state, settings }: StateNode, defaultBackend: string): StateFinding[] {
  if (!settings) return [];
  const { model, effort, backend, agent } = settings;
  const faults: [key: string, message: string | undefined][] = [
    ['backend', backend && !backend.name.includes('{{') ? backendFault(backend.name) : undefined],
  ];
  // An agent spec may choose the backend.
  if ((backend?.name ?? (agent ? '' : defaultBackend)).startsWith('claude')) {
    if (model && !isClaudeModel(model)) {
      const hint = didYouMean(model, CLAUDE_ALIASES) || ' Use opus, sonnet, haiku or a claude-… id, or set a backend.';
      faults.push(['model', `Claude has no model named ${model}.${hint}`]);
    }
    if (effort && !CLAUDE_EFFORTS.includes(effort)) {
      faults.push(['effort', `Claude has no effort named ${effort}. Use one of ${CLAUDE_EFFORTS.join(', ')}.`]);
    }
  }
  return faults.flatMap(([key, message]) =>
    message ? note('error', `invalid-${key}`, message, lineOf(scope, state, key)) : [],
  );
}

export async function checkSkills(
  scope: Scope,
  { state, settings }: StateNode,
  resolver: Resolver,
): Promise<StateFinding[]> {
  if (!settings?.skills && !settings?.agent) return [];
  const problems = (await resolver.skillProblems?.(scope, settings.skills, settings.agent)) ?? [];
  return problems.map(({ key, severity, check, message }) => note(severity, check, message, lineOf(scope, state, key)));
}

export function backendFault(name: string): string | undefined {
  if (BACKENDS.includes(name)) return undefined;
  return `there is no backend named ${name}.${didYouMean(name, BACKENDS) || ` Use one of ${BACKENDS.join(', ')}.`}`;
}

/** `[1m]` asks for the long context. Cloud providers put a prefix before the id. */
function isClaudeModel(model: string): boolean {
  return CLAUDE_ALIASES.includes(model.toLowerCase().replace(/\[1m\]$/, '')) || /(?:^|[./])claude-./.test(model);
}

function lineOf(scope: Scope, state: string, key: string): number | undefined {
  return splitFrontmatter(scope.read(state)).lineOf([key]);
}
