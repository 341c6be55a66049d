// Reads one state without running it: its settings, and the tags that it can produce.
import { messageOf } from '../../base/error.js';
import { withoutComments } from '../../language/states/comments.js';
import { parsePromptState, type StateSettings } from '../../language/states/prompt-state.js';
import { numberOf, stateKind } from '../../language/states/state-names.js';
import { fillIn, matchingEntries, tagOf } from '../../language/tags/allowed.js';
import { hasTarget, isFork, pushesReturn } from '../../language/tags/check-tag.js';
import { mentionsTag } from '../../language/tags/parse-tags.js';
import type { AllowedTransition, Problem } from '../../language/tags/tag.js';
import type { Scope } from '../scope/scope.js';
import { type TagWithLine, tagsOfPrompt, tagsOfScript } from './written-tags.js';

/** What one state says, before any name in it is looked up. Lines are those of `scope.read(state)`. */
export interface StateReading {
  state: string;
  kind: 'prompt' | 'script';
  /** Only a prompt that could be read has them. */
  settings?: StateSettings;
  /** A prompt without its frontmatter, or a whole script. */
  body: string;
  bodyLine: number;
  /** Those of the file and its frontmatter. A problem with a target's name is on the graph's edge. */
  problems: Problem[];
  /** `declared` is `allowed_transitions`. `none` is a state that is unreadable, or shows no way on. */
  transitions: 'declared' | 'text' | 'numbered' | 'none';
  /** The moves it can make. An allowed transition without a target gets it from the tags shown in the prompt. */
  tags: TagWithLine[];
  /** Whether an output with no tag goes on by number. */
  fallsThrough: boolean;
  /** Whether it can make moves that are not among `tags`. */
  opaque: boolean;
}

/** Never throws: a state that cannot be read has a problem and no tags. `text` saves reading it again. */
export function readState(scope: Scope, state: string, text?: string): StateReading {
  const kind = stateKind(state) ?? 'prompt';
  const blank = { state, kind, body: '', bodyLine: 1, problems: [], tags: [], fallsThrough: false, opaque: false };
  let source: string;
  try {
    source = text ?? scope.read(state);
  } catch (error) {
    const problem: Problem = { severity: 'error', check: 'unreadable-state', message: causeOf(error, scope, state) };
    return { ...blank, transitions: 'none', problems: [problem], opaque: true };
  }
  const numbered = numberOf(state) !== undefined;
  if (kind === 'script') {
    const { tags, opaque, alwaysEmits } = tagsOfScript(state, source);
    const fallsThrough = numbered && !alwaysEmits && !mentionsTag(withoutComments(state, source));
    return { ...blank, body: source, tags, opaque, fallsThrough, transitions: originOf(tags, fallsThrough) };
  }
  const prompt = parsePromptState(source);
  const written = tagsOfPrompt(prompt.body, prompt.bodyLine);
  const { allowed, forceImplicit } = prompt.settings;
  const opaque = prompt.problems.some(
    ({ severity, check }) => severity === 'error' && check === 'frontmatter-parse-error',
  );
  if (allowed) {
    const tags = allowed.flatMap((entry) => complete(entry, forceImplicit ? [] : written));
    return { ...blank, ...prompt, tags, opaque, transitions: 'declared' };
  }
  const fallsThrough = numbered && !mentionsTag(prompt.body);
  return { ...blank, ...prompt, tags: written, opaque, fallsThrough, transitions: originOf(written, fallsThrough) };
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
