import type { ParsedState } from '../../language/states/prompt-state.js';
import type { YamlPath } from '../../language/yaml/yaml.js';

/** A state that a setting names. */
export interface Move {
  setting: 'next' | 'on_error' | 'on_limit' | 'timeout_next';
  /** As written. */
  state: string;
  /** The value of a branch, or `default`. */
  branch?: string;
  line?: number;
}

export function movesOf({ settings, lineOf }: ParsedState): Move[] {
  const { next, branches, onError, onLimit, ask, wait } = settings;
  const move = (setting: Move['setting'], state: string | undefined, path: YamlPath, branch?: string): Move[] =>
    state ? [{ setting, state: state.trim(), branch, line: lineOf(path) ?? lineOf(['ask', 'next']) }] : [];
  return [
    ...(branches ?? []).flatMap(([value, state]) => move('next', state, ['next', value], value)),
    ...move('next', next, ['next', 'default'], branches && 'default'),
    ...move('on_error', onError, ['on_error']),
    ...move('on_limit', onLimit, ['on_limit']),
    ...move('timeout_next', ask?.timeout_next, ['ask', 'timeout_next']),
    ...move('timeout_next', wait?.timeoutNext, ['wait', 'timeout_next']),
  ];
}
