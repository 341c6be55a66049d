import { isFork, pushesReturn } from '../../language/tags/check-tag.js';
import type { Edge, Graph, StateNode } from '../analysis/graph.js';
import { type Finding, inState, note } from './finding.js';

/** The checks that follow paths. With no entries, nothing is called unreachable. */
export function checkFlow(graph: Graph, entries: string[]): Finding[] {
  const { scope, nodes, edges } = graph;
  const findings: Finding[] = [];

  const reached = spread(entries, (state) => nodes.get(state)?.edges.flatMap(destinations) ?? []);
  const certain = entries.length > 0 && ![...nodes.values()].some((node) => reached.has(node.state) && isOpen(node));
  for (const state of certain ? nodes.keys() : []) {
    if (reached.has(state)) continue;
    const message = `no path from ${entries[0]} leads to ${state}. Name it in a transition, or remove it.`;
    findings.push(inState(scope, state, note('warning', 'unreachable-state', message)));
  }

  const returning = statesThatReturn(graph);
  for (const edge of edges) {
    if (edge.role === 'target' && pushesReturn(edge.tag) && edge.to && !returning.has(edge.to)) {
      findings.push(neverReturns(graph, edge));
    }
  }
  return findings;

  /** A name that could mean two states has its own finding, and neither needs another. */
  function destinations({ to, raw, problem, numbered }: Edge): string[] {
    if (problem?.check !== 'ambiguous-state-resolution' || numbered) return to ? [to] : [];
    return ['md', 'sh', 'ps1', 'bat'].map((extension) => `${raw}.${extension}`);
  }
}

/** The states from which the same agent may come to a `<result>`. A state with an unknown move is taken to. */
export function statesThatReturn({ nodes, edges }: Graph): Set<string> {
  const sources = new Map<string, string[]>();
  for (const { from, to, tag, role } of edges) {
    if (!to || (role === 'target' && (isFork(tag) || pushesReturn(tag)))) continue;
    if (!sources.get(to)?.push(from)) sources.set(to, [from]);
  }
  const ends = [...nodes.values()].filter(
    (node) => isOpen(node) || node.edges.some(({ role, problem }) => role === 'result' || problem),
  );
  return spread(
    ends.map(({ state }) => state),
    (state) => sources.get(state) ?? [],
  );
}

export function neverReturns({ scope }: Graph, { from, tag, raw, line }: Edge): Finding {
  const message = `no path from ${raw} comes to a <result>, so this <${tag}> never returns. End one with <result>.`;
  return inState(scope, from, note('warning', 'call-without-result-path', message, line));
}

/** Whether the state may go somewhere that its text does not show. */
function isOpen({ opaque, kind, transitions, edges }: StateNode): boolean {
  if (opaque || (kind === 'script' && transitions === 'none')) return true;
  return edges.some(
    ({ dynamic, role, numbered, problem }) => (dynamic && role !== 'workflow') || (numbered && problem),
  );
}

function spread(starts: string[], next: (state: string) => string[]): Set<string> {
  const seen = new Set(starts);
  for (const state of seen) for (const other of next(state)) seen.add(other);
  return seen;
}
