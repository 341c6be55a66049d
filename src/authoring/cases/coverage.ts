import { shortPath } from '../../base/files.js';
import { uniqueBy } from '../../base/unique-by.js';
import { RESULT } from '../../language/states/flow.js';
import type { Move, Worker } from '../../machine/move.js';
import { buildGraph, type Edge } from '../../workflow/analysis/graph.js';
import { stemOfLocation } from '../../workflow/resolve/specifier.js';
import type { Scope } from '../../workflow/scope/scope.js';
import type { Trace, TracedStep } from './trace.js';

export interface Untaken {
  file: string;
  line?: number;
  state: string;
  transition: string;
}

/** Stands for the state that the manifest's `on_error` leads from, which may be any. */
const MANIFEST = '';
const HANDLER: Omit<Edge, 'raw'> = {
  ...{ from: MANIFEST, tag: 'goto', role: 'target', setting: 'on_error' },
  ...{ dynamic: false, numbered: false, attributes: {} },
};

/** Which of a workflow's own transitions its cases have taken. */
export class Coverage {
  readonly total: number;
  private readonly edges: Map<string, Edge[]> = new Map();
  private readonly taken: Set<string> = new Set();

  constructor(private readonly scope: Scope) {
    const { nodes, onError } = buildGraph(scope);
    if (onError?.to) this.edges.set(MANIFEST, [{ ...HANDLER, raw: onError.to, to: onError.to }]);
    for (const [state, node] of nodes) {
      // A call's return and a fork's next come with the tag's target, so they are no choices of their own.
      const choices = node.edges.filter(({ tag, role }) => role !== 'return' && (role !== 'next' || tag === 'ask'));
      this.edges.set(state, uniqueBy(choices, keyOf));
    }
    this.total = [...this.edges.values()].flat().length;
  }

  add(trace: Trace): void {
    const edgesOf = ({ scope, state }: TracedStep): Edge[] =>
      (scope === trace.rootScope && this.edges.get(state)) || [];
    for (const visits of trace.paths.values()) {
      const callers: Edge[] = [];
      for (const visit of visits) {
        const edges = edgesOf(visit);
        const handlers = edges.filter(({ setting }) => setting === 'on_error');
        for (const edge of edgesTaken(edges, visit, trace)) this.taken.add(keyOf(edge));
        if (visit.finish && 'returnTo' in visit.finish.move) callers.push(...handlers);
        if (!visit.caught) continue;
        const all = [...(this.edges.get(MANIFEST) ?? []), ...callers, ...handlers];
        const handler = all.findLast(({ to }) => to === visit.caught?.state);
        if (handler) this.taken.add(keyOf(handler));
      }
    }
  }

  untaken(): Untaken[] {
    const left = [...this.edges.values()].flat().filter((edge) => !this.taken.has(keyOf(edge)));
    return left.map((edge) => ({
      ...(edge.from === MANIFEST ? { file: shortPath(this.scope.path) } : this.scope.position(edge.from, edge.line)),
      state: edge.from,
      transition: describe(edge),
    }));
  }
}

function edgesTaken(all: Edge[], { finish, wait }: TracedStep, trace: Trace): Edge[] {
  const from = (wanted: Edge['setting']): Edge[] => all.filter(({ setting }) => setting === wanted);
  if (!finish) return wait?.expired ? from('timeout_next') : [];
  if (isTurnedAway(finish)) return from('on_limit');
  const edges = [...from(undefined), ...from('next')];
  const { move, workers, askId = '' } = finish;
  if (move.tag === 'ask' && finish.output === undefined) {
    const { answer, expired } = trace.asks.get(askId) ?? {};
    const state = answer?.next ?? move.question.next;
    if (!answer) return expired ? from('timeout_next').filter(({ to }) => to === move.question.timeoutNext) : [];
    return edges.filter(({ tag, to }) => (state === RESULT ? tag === 'result' : to === state));
  }
  const moves: (Move | Worker)[] = [move, ...workers];
  return moves.flatMap((made) => {
    const alike = edges.filter(({ tag }) => tag === made.tag);
    if (made.tag === 'result') return nearest(alike, trace.textOf(made.text).trim());
    if (made.tag !== 'ask') return leadingTo(alike, made.state, made.scope);
    const { answer, expired } = trace.asks.get(askId) ?? {};
    const [role, state] = answer ? ['next', made.question.next] : ['timeout_next', made.question.timeoutNext];
    const ways = alike.filter((edge) => edge.role === role);
    return (answer || expired) && state !== undefined ? leadingTo(ways, state) : [];
  });
}

/** Whether `max_visits` sent the agent elsewhere, so that the state never ran. */
function isTurnedAway({ hash, output }: NonNullable<TracedStep['finish']>): boolean {
  return hash === undefined && output === undefined;
}

/** The edges that name this state or, if there are none, those whose target is computed at run time. */
function leadingTo(edges: Edge[], state: string, scope?: string): Edge[] {
  const named = edges.filter(({ to, specifier }) =>
    specifier === undefined || scope === undefined
      ? to === state
      : specifier.split(/[\\/:]/).some((part) => stemOfLocation(part) === stemOfLocation(scope)),
  );
  return named.length > 0 ? named : edges.filter(({ dynamic }) => dynamic);
}

/** A written result is a pattern that a model or a script fills in, so the one with the longest common start counts. */
function nearest(edges: Edge[], text: string): Edge[] {
  const likeness = ({ raw }: Edge): number => {
    if (raw === text) return Number.POSITIVE_INFINITY;
    let same = 0;
    while (same < raw.length && raw[same] === text[same]) same += 1;
    return same;
  };
  const best = Math.max(...edges.map(likeness));
  return edges.filter((edge) => likeness(edge) === best);
}

/** Branches that lead to the same state count as one. */
function keyOf({ from, tag, role, to, raw, setting = 'next' }: Edge): string {
  return JSON.stringify([from, tag, role, to ?? raw, setting]);
}

function describe({ tag, role, to, raw, setting, branch }: Edge): string {
  const target = (to ?? raw).replace(/\s+/g, ' ').slice(0, 60);
  if (setting) return `${setting}${branch === undefined ? '' : `, ${branch}`} -> ${target || RESULT}`;
  if (tag === 'ask') return `ask, ${role === 'next' ? 'answered' : 'expired'} -> ${target}`;
  return `${tag} ${target}`.trim();
}
