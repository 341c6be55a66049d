// A state's settings, as a step reads them. The parsers load only for a state that may have some.
import type { ParsedState } from '../../language/states/prompt-state.js';
import { mentionsFlow, settingLines } from '../../language/states/setting-lines.js';
import type { Scope } from './scope.js';

let parser: typeof import('./parse-state.js') | undefined;

/** `source` is `scope.read(state)`. The result is shared between calls, so do not change it. */
export async function readSettings(scope: Scope, state: string, source: string): Promise<ParsedState> {
  if (!state.endsWith('.md') && !mayHaveFlow(scope, state, source)) {
    const settings = { forceImplicit: false, allowedTools: [] };
    return { settings, body: source, bodyLine: 1, problems: [], lineOf: (): undefined => undefined };
  }
  parser ??= await import('./parse-state.js');
  return parser.parseState(scope, state, source);
}

/** False only if the state has none of the settings of a `Flow`. It parses nothing. */
export function mayHaveFlow(scope: Scope, state: string, source: string): boolean {
  if (state.endsWith('.md')) return mentionsFlow(source);
  return scope.scriptSettings?.(state) !== undefined || settingLines(state, source) !== undefined;
}
