import { hasCode, messageOf } from '../../base/error.js';
import { uniqueBy } from '../../base/unique-by.js';
import { RESULT } from '../../language/states/flow.js';
import { runsOn } from '../../language/states/state-names.js';
import { entersWorkflow, hasTarget, isFork, pushesReturn } from '../../language/tags/check-tag.js';
import type { Problem, TagName } from '../../language/tags/tag.js';
import type { Scope } from '../scope/scope.js';
import { findEntry, findNextNumbered, findState } from '../scope/targets.js';
import type { Move } from './moves.js';
import { isDynamic, manifestIfSound, readState, type StateReading } from './state-reading.js';
import type { TagWithLine } from './written-tags.js';

/** The states of one scope on one platform, and the moves between them. */
export interface Graph {
  scope: Scope;
  /** The default entry, or why there is none. */
  entry?: string;
  entryProblem?: Problem;
  /** Where the manifest's `on_error` leads, or why it leads nowhere. */
  onError?: Pick<Edge, 'to' | 'problem'>;
  /** By file name, sorted. */
  nodes: Map<string, StateNode>;
  /** Those of every node, in order. */
  edges: Edge[];
}

export interface StateNode extends StateReading {
  edges: Edge[];
}

/** `workflow` leads to another scope, and `result` back to the caller. The others lead to a state of this scope. */
export type Role = 'target' | 'return' | 'next' | 'timeout_next' | 'workflow' | 'result';

/** One name in one tag. A `<call>` has two: its target and its return. */
export interface Edge {
  from: string;
  /** A step of numbered order is a `goto`, or a `result` after the last number. */
  tag: TagName;
  role: Role;
  /** As written: a state's name, a specifier or a result's text. Empty if it was left out. */
  raw: string;
  /** The state that it leads to. */
  to?: string;
  /** Why a name leads nowhere. A missing name is reported by `checkTag`, except for an ask's `next`. */
  problem?: Problem;
  /** Of the child workflow, if the role is `workflow` and the edge is not dynamic. */
  specifier?: string;
  /** Known only when the step runs: `$NEXT`, `{{input}}`, or a name that an entry leaves to the model. */
  dynamic: boolean;
  /** Whether numbered order chose where it leads. */
  numbered: boolean;
  attributes: Record<string, string>;
  /** The setting that it comes from. Its tag is then `goto` or `result`. */
  setting?: Move['setting'];
  branch?: string;
  /** In `scope.read(from)`. `scope.position` gives the place to show. */
  line?: number;
}

interface Context {
  scope: Scope;
  windows: boolean;
  node: StateReading;
}

/** Whatever is wrong in a state is on its node or its edges; it throws only if the scope cannot be listed. */
export function buildGraph(scope: Scope, windows: boolean = process.platform === 'win32'): Graph {
  const nodes = new Map<string, StateNode>();
  // One listing answers for every name, and shows a wrong letter case on any file system.
  const files = new Set(scope.states());
  const listed: Scope = { ...scope, has: (state: string): boolean => files.has(state) };
  for (const state of scope.states().filter((each) => runsOn(each, windows))) {
    const node = readState(scope, state);
    nodes.set(state, { ...node, edges: edgesOf({ scope: listed, windows, node }) });
  }
  const edges = [...nodes.values()].flatMap((node) => node.edges);
  const handler = manifestIfSound(scope)?.onError;
  const onError = handler
    ? edgeOfMove({ scope: listed, windows }, '', { setting: 'on_error', state: handler })
    : undefined;
  try {
    return { scope, nodes, edges, onError, entry: findEntry(scope, windows) };
  } catch (error) {
    const check = hasCode(error, 'conflict') ? 'ambiguous-entry-point' : 'no-entry-point';
    return { scope, nodes, edges, onError, entryProblem: { severity: 'error', check, message: messageOf(error) } };
  }
}

function edgesOf(context: Context): Edge[] {
  // A prompt often shows the same tag twice, or spells one state in two ways.
  const tags = uniqueBy(context.node.tags, ({ name, attributes, body }) => JSON.stringify([name, attributes, body]));
  const edges = tags.flatMap((tag) => edgesOfTag(context, tag));
  const { state, moves, settings, fallsThrough, opaque, lineOf } = context.node;
  for (const move of moves) edges.push(edgeOfMove(context, state, move));
  const hasNoNext = !fallsThrough && !opaque && !moves.some(({ setting }) => setting === 'next');
  if (hasNoNext && (settings?.land || settings?.merge)) {
    edges.push(edgeOfMove(context, state, { setting: 'next', state: RESULT }));
  } else if (hasNoNext && settings?.ask) {
    const message = 'ask has no next, and the state has no number. Name the state that gets the answer: "next: STATE".';
    const problem: Problem = { severity: 'error', check: 'missing-ask-next', message, line: lineOf(['ask']) };
    edges.push({ ...edgeOfMove(context, state, { setting: 'next', state: '' }), problem });
  }
  if (fallsThrough) {
    const edge = byNumber(context, edgeOf(context, { name: 'goto', attributes: {}, body: '' }, 'target', ''));
    edges.push(edge.to || edge.problem ? edge : { ...edge, tag: 'result', role: 'result' });
  }
  return uniqueBy(edges, (edge) =>
    JSON.stringify([edge.tag, edge.role, edge.to ?? edge.raw, edge.attributes, edge.setting, edge.branch]),
  );
}

function edgeOfMove(context: Omit<Context, 'node'>, from: string, { setting, state: raw, branch, line }: Move): Edge {
  const edge = { from, raw, dynamic: false, numbered: false, attributes: {}, setting, branch, line };
  if (raw === RESULT && setting === 'next') return { ...edge, tag: 'result', role: 'result', raw: '' };
  const named = byName(context, { ...edge, tag: 'goto', role: setting === 'timeout_next' ? setting : 'target' });
  if (!named.problem || raw.toLowerCase() !== RESULT) return named;
  const hint = setting === 'next' ? ` Did you mean ${RESULT}?` : ` Only next takes ${RESULT} in place of a state.`;
  return { ...named, problem: { ...named.problem, message: named.problem.message + hint } };
}

function edgesOfTag(context: Context, tag: TagWithLine): Edge[] {
  const { name, attributes, body } = tag;
  const named = (role: Role, raw: string = ''): Edge => byName(context, edgeOf(context, tag, role, raw.trim()));
  const edges: Edge[] = [];
  if (name === 'result') edges.push({ ...edgeOf(context, tag, 'result', body.trim()), dynamic: false });
  else if (entersWorkflow(name)) {
    const edge = edgeOf(context, tag, 'workflow', body);
    edges.push(edge.dynamic || !body ? edge : { ...edge, specifier: body });
  } else if (hasTarget(name)) edges.push(named('target', body));

  if (pushesReturn(name)) edges.push(named('return', attributes.return));
  if ((isFork(name) || name === 'ask') && attributes.next?.trim()) edges.push(named('next', attributes.next));
  else if (name === 'ask') edges.push(askByNumber(context, edgeOf(context, tag, 'next', '')));
  if (name === 'ask' && attributes.timeout_next?.trim()) edges.push(named('timeout_next', attributes.timeout_next));
  return edges;
}

function edgeOf({ node }: Context, { name, attributes, line }: TagWithLine, role: Role, raw: string): Edge {
  const dynamic = raw === '' ? node.transitions === 'declared' : isDynamic(raw);
  return { from: node.state, tag: name, role, raw, dynamic, numbered: false, attributes, line };
}

function byName({ scope, windows }: Omit<Context, 'node'>, edge: Edge): Edge {
  if (edge.raw === '') return edge;
  try {
    return { ...edge, to: findState(scope, edge.raw, windows), dynamic: false };
  } catch (error) {
    return edge.dynamic ? edge : withProblem(edge, error);
  }
}

function byNumber({ scope, windows }: Context, edge: Edge): Edge {
  const numbered = { ...edge, dynamic: false, numbered: true };
  try {
    return { ...numbered, to: findNextNumbered(scope, edge.from, windows) };
  } catch (error) {
    return withProblem(numbered, error);
  }
}

function askByNumber(context: Context, edge: Edge): Edge {
  const numbered = byNumber(context, edge);
  if (numbered.to || numbered.problem) return numbered;
  const message =
    '<ask> has no next, and no numbered state follows. Name the state that gets the answer: next="STATE".';
  return { ...edge, problem: { severity: 'error', check: 'missing-ask-next', message, line: edge.line } };
}

function withProblem(edge: Edge, error: unknown): Edge {
  const check = hasCode(error, 'conflict') ? 'ambiguous-state-resolution' : 'missing-target';
  return { ...edge, problem: { severity: 'error', check, message: messageOf(error), line: edge.line } };
}
