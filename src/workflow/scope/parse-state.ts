import { type ParsedState, parsePromptState } from '../../language/states/prompt-state.js';
import { parseScriptState } from '../../language/states/script-state.js';
import type { Scope } from './scope.js';

const cache: WeakMap<Scope, Map<string, { source: string; beside: unknown; parsed: ParsedState }>> = new WeakMap();

/** A state of any kind. It is parsed again only when its text, or the keys beside it, have changed. */
export function parseState(scope: Scope, state: string, source: string): ParsedState {
  const beside = scope.scriptSettings?.(state);
  const known = cache.get(scope)?.get(state);
  if (known?.source === source && known.beside === beside) return known.parsed;
  const parsed = state.endsWith('.md') ? parsePromptState(source) : parseScriptState(state, source, beside);
  cache.set(scope, (cache.get(scope) ?? new Map()).set(state, { source, beside, parsed }));
  return parsed;
}
