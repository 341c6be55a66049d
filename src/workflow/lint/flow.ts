import { isFork, pushesReturn } from '../../language/tags/check-tag.js';
import type { Edge, Graph, StateNode } from '../analysis/graph.js';
import { type Finding, note, withFile } from './finding.js';

/** Reports unreachable states, and calls that never return. With no entries, no state counts as unreachable. */
export function checkFlow(graph: Graph, entries: string[]): Finding[] {
  const { scope, nodes, edges } = graph;
  const findings: Finding[] = [];

  const starts = graph.onError?.to ? [...entries, graph.onError.to] : entries;
  const reached = reachableFrom(starts, (state) => nodes.get(state)?.edges.flatMap(destinations) ?? []);
  const certain =
    entries.length > 0 && ![...nodes.values()].some((node) => reached.has(node.state) && hasUnknownMoves(node));
  for (const state of certain ? nodes.keys() : []) {
    if (reached.has(state)) continue;
    const message = `no path from ${entries[0]} leads to ${state}. Name it in a transition, or remove it.`;
    findings.push(withFile(scope, state, note('warning', 'unreachable-state', message)));
  }

  const returning = statesThatReturn(graph);
  for (const edge of edges) {
    if (edge.role === 'target' && pushesReturn(edge.tag) && edge.to && !returning.has(edge.to)) {
      findings.push(neverReturns(graph, edge));
    }
  }
  return findings;

  /** An ambiguous name is reported elsewhere, so here it reaches every state that it could mean. */
  function destinations({ to, raw, problem, numbered }: Edge): string[] {
    if (problem?.check !== 'ambiguous-state-resolution' || numbered) return to ? [to] : [];
    return ['md', 'sh', 'ps1', 'bat'].map((extension) => `${raw}.${extension}`);
  }
}

/** The states from which the same agent may come to a `<result>`. A state with an unknown move counts as one. */
export function statesThatReturn({ nodes, edges }: Graph): Set<string> {
  const sources = new Map<string, string[]>();
  for (const { from, to, tag, role } of edges) {
    if (!to || (role === 'target' && (isFork(tag) || pushesReturn(tag)))) continue;
    if (!sources.get(to)?.push(from)) sources.set(to, [from]);
  }
  const ends = [...nodes.values()].filter(
    (node) => hasUnknownMoves(node) || node.edges.some(({ role, problem }) => role === 'result' || problem),
  );
  return reachableFrom(
    ends.map(({ state }) => state),
    (state) => sources.get(state) ?? [],
  );
}

export function neverReturns({ scope }: Graph, { from, tag, raw, line }: Edge): Finding {
  const message = `no path from ${raw} comes to a <result>, so this <${tag}> never returns. End one with <result>.`;
  return withFile(scope, from, note('warning', 'call-without-result-path', message, line));
}

/** Whether the state may go somewhere that its text does not show. */
export function hasUnknownMoves({ opaque, kind, transitions, edges }: StateNode): boolean {
  if (opaque || (kind === 'script' && transitions === 'none')) return true;
  return edges.some(
    ({ dynamic, role, numbered, problem }) => (dynamic && role !== 'workflow') || (numbered && problem),
  );
}

export function reachableFrom(starts: string[], next: (state: string) => string[]): Set<string> {
  const seen = new Set(starts);
  for (const state of seen) for (const other of next(state)) seen.add(other);
  return seen;
}
