import { messageOf } from '../../base/error.js';
import type { Scope, SkillProblem } from '../../workflow/scope/scope.js';
import type { Library } from '../library/library.js';
import { loadAgentSpec } from './agent-spec.js';
import { combine } from './declared.js';

/** For lint: the problems with a state's skills and agent spec, which would otherwise show only when its step runs. */
export function problemsOf(library: Library, scope: Scope, skills?: string[] | 'auto', agent?: string): SkillProblem[] {
  const ofSpec = agent === undefined ? [] : specProblems(library, scope, agent);
  return [...unusable(library, skills, 'skills'), ...ofSpec];
}

function specProblems(library: Library, scope: Scope, agent: string): SkillProblem[] {
  try {
    const { skills, warnings } = loadAgentSpec(scope, agent);
    return [
      ...warnings.map(
        (message): SkillProblem => ({ key: 'agent', severity: 'warning', check: 'unknown-field', message }),
      ),
      ...unusable(library, skills, 'agent'),
    ];
  } catch (error) {
    return [{ key: 'agent', severity: 'error', check: 'invalid-agent-spec', message: messageOf(error) }];
  }
}

/** Only a warning, since the skill may well be there where the workflow runs. */
function unusable(library: Library, skills: string[] | 'auto' | undefined, key: SkillProblem['key']): SkillProblem[] {
  return combine(skills).names.flatMap((name): SkillProblem[] => {
    try {
      library.getReady(name);
      return [];
    } catch (error) {
      return [{ key, severity: 'warning', check: 'unusable-skill', message: messageOf(error) }];
    }
  });
}
