import { uniqueBy } from '../../base/unique-by.js';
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

/** Which of a workflow's own transitions its cases have taken. */
export class Coverage {
  readonly total: number;
  private readonly edges: Map<string, Edge[]> = new Map();
  private readonly taken: Set<string> = new Set();

  constructor(private readonly scope: Scope) {
    for (const [state, node] of buildGraph(scope).nodes) {
      // A call's return and a fork's next come with the tag's target, so they are no choices of their own.
      const choices = node.edges.filter(({ tag, role }) => role !== 'return' && (role !== 'next' || tag === 'ask'));
      this.edges.set(state, uniqueBy(choices, keyOf));
    }
    this.total = [...this.edges.values()].flat().length;
  }

  add(trace: Trace): void {
    for (const visit of [...trace.paths.values()].flat()) {
      const edges = visit.scope === trace.rootScope ? (this.edges.get(visit.state) ?? []) : [];
      for (const edge of edgesTaken(edges, visit, trace)) this.taken.add(keyOf(edge));
    }
  }

  untaken(): Untaken[] {
    const left = [...this.edges.values()].flat().filter((edge) => !this.taken.has(keyOf(edge)));
    return left.map((edge) => ({
      ...this.scope.position(edge.from, edge.line),
      state: edge.from,
      transition: describe(edge),
    }));
  }
}

function edgesTaken(edges: Edge[], visit: TracedStep, trace: Trace): Edge[] {
  if (!visit.finish) return [];
  const { move, workers, askId = '' } = visit.finish;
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

function keyOf({ from, tag, role, to, raw }: Edge): string {
  return JSON.stringify([from, tag, role, to ?? raw]);
}

function describe({ tag, role, to, raw }: Edge): string {
  const target = (to ?? raw).replace(/\s+/g, ' ').slice(0, 60);
  if (tag === 'ask') return `ask, ${role === 'next' ? 'answered' : 'expired'} -> ${target}`;
  return `${tag} ${target}`.trim();
}
