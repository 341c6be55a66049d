// Reads one state without running it: its settings, and the tags that it can produce.
import { messageOf } from '../../base/error.js';
import { withoutComments } from '../../language/states/comments.js';
import { actionOf } from '../../language/states/flow.js';
import type { ParsedState, StateSettings } from '../../language/states/prompt-state.js';
import { numberOf, stateKind } from '../../language/states/state-names.js';
import { fillIn, matchingEntries, tagOf } from '../../language/tags/allowed.js';
import { hasTarget, isFork, pushesReturn } from '../../language/tags/check-tag.js';
import { mentionsTag } from '../../language/tags/parse-tags.js';
import type { AllowedTransition, Problem } from '../../language/tags/tag.js';
import type { Manifest } from '../manifest/manifest.js';
import { parseState } from '../scope/parse-state.js';
import type { Scope } from '../scope/scope.js';
import { type Move, movesOf } from './moves.js';
import { type TagWithLine, tagsOfPrompt, tagsOfScript } from './written-tags.js';

/** What one state says, before any name in it is looked up. Lines are those of `scope.read(state)`. */
export interface StateReading {
  state: string;
  kind: 'prompt' | 'script';
  /** Only a state that could be read has them. */
  settings?: StateSettings;
  lineOf: ParsedState['lineOf'];
  /** A prompt without its frontmatter, or a whole script. */
  body: string;
  bodyLine: number;
  /** Those of the file and its frontmatter. A problem with a target's name is on the graph's edge. */
  problems: Problem[];
  /** `declared` is `allowed_transitions`, and `settings` is `next` or the like. `none` is a state that is unreadable, or shows no way on. */
  transitions: 'declared' | 'settings' | 'text' | 'numbered' | 'none';
  /** The moves it can make. An allowed transition without a target gets it from the tags shown in the prompt. */
  tags: TagWithLine[];
  /** Tags that are written, but do nothing, since its output is data. */
  ignoredTags: TagWithLine[];
  moves: Move[];
  /** The names of the values that it sets. */
  sets: string[];
  /** Whether an output with no tag goes on by number. */
  fallsThrough: boolean;
  /** Whether it can make moves that are not among `tags`. */
  opaque: boolean;
}

/** Never throws: a state that cannot be read has a problem and no tags. `text` saves reading it again. */
export function readState(scope: Scope, state: string, text?: string): StateReading {
  const kind = stateKind(state) ?? 'prompt';
  const blank = {
    state,
    kind,
    body: '',
    bodyLine: 1,
    problems: [],
    tags: [],
    ignoredTags: [],
    moves: [],
    sets: [],
    lineOf: (): undefined => undefined,
    fallsThrough: false,
    opaque: false,
  };
  let source: string;
  try {
    source = text ?? scope.read(state);
  } catch (error) {
    const problem: Problem = { severity: 'error', check: 'unreadable-state', message: causeOf(error, scope, state) };
    return { ...blank, transitions: 'none', problems: [problem], opaque: true };
  }
  const parsed = parseState(scope, state, source);
  const { allowed, forceImplicit, next, branches, outputSchema, saveAs } = parsed.settings;
  const broken = parsed.problems.some(
    ({ severity, check }) => severity === 'error' && check === 'frontmatter-parse-error',
  );
  const base = { ...blank, ...parsed, moves: movesOf(parsed), sets: saveAs ? [saveAs] : [], opaque: broken };
  const numbered = numberOf(state) !== undefined;
  const strict = manifestIfSound(scope)?.strict;
  const hasNext = next !== undefined || branches !== undefined;
  const outputIsData = hasNext || outputSchema !== undefined;

  if (kind === 'script') {
    const script = tagsOfScript(state, source);
    const searched = !outputIsData && !strict;
    const tags = searched ? script.tags : script.emitted;
    const staysPut = searched ? script.alwaysEmits || mentionsTag(withoutComments(state, source)) : script.alwaysMoves;
    const fallsThrough = numbered && !hasNext && !staysPut;
    return {
      ...base,
      tags,
      ignoredTags: searched ? [] : script.tags.filter((tag) => !tags.includes(tag)),
      sets: [...base.sets, ...script.sets],
      opaque: broken || script.opaque,
      fallsThrough,
      transitions: hasNext ? 'settings' : originOf(tags, fallsThrough),
    };
  }
  const written = tagsOfPrompt(parsed.body, parsed.bodyLine);
  if (outputIsData || actionOf(parsed.settings) || (strict && numbered && !allowed && !mentionsTag(parsed.body))) {
    return { ...base, ignoredTags: written, fallsThrough: numbered && !hasNext, transitions: 'settings' };
  }
  if (allowed) {
    const tags = allowed.flatMap((entry) => complete(entry, forceImplicit ? [] : written));
    return { ...base, tags, transitions: 'declared' };
  }
  const fallsThrough = numbered && !mentionsTag(parsed.body);
  return { ...base, tags: written, fallsThrough, transitions: originOf(written, fallsThrough) };
}

/** Undefined for a broken manifest, which is reported where the manifest is checked. */
export function manifestIfSound(scope: Scope): Manifest | undefined {
  try {
    return scope.manifest();
  } catch {
    return undefined;
  }
}

function originOf(tags: TagWithLine[], fallsThrough: boolean): StateReading['transitions'] {
  if (tags.length > 0) return 'text';
  return fallsThrough ? 'numbered' : 'none';
}

function complete(entry: AllowedTransition, written: TagWithLine[]): TagWithLine[] {
  const { tag, target, attributes } = entry;
  const open =
    (hasTarget(tag) && !target) ||
    (pushesReturn(tag) && !attributes.return) ||
    ((tag === 'ask' || isFork(tag)) && !attributes.next);
  const examples = open ? written.filter((example) => matchingEntries(example, [entry]).length > 0) : [];
  if (examples.length === 0) return [{ ...tagOf(entry), line: entry.line }];
  return examples.map((example) => ({ ...fillIn(example, entry), line: example.line }));
}

/** A problem's message leaves out the file, which its reader puts in front. */
function causeOf(error: unknown, scope: Scope, state: string): string {
  const message = messageOf(error);
  const { file } = scope.position(state);
  return message.startsWith(`${file}:`) ? message.slice(file.length).replace(/^(?::\d+)?: /, '') : message;
}

/** Whether a name is computed by a script or filled in by a model, as `$NEXT`, `%s` and `{{input}}` are. */
export function isDynamic(text: string): boolean {
  return /[$`"…\n]|'\s*[+,]|'.*'|\{\{|%(?![0-9A-F]{2})|!\w+!|^\{\w*\}|^\[.*\]$|^\.\.\.$/.test(text);
}
