// Checks the calls to other workflows: that they exist, return, and nest no deeper than the limit.
import { messageOf } from '../../base/error.js';
import { MAX_WORKFLOW_NESTING } from '../../base/limits.js';
import { pushesReturn } from '../../language/tags/check-tag.js';
import { buildGraph, type Edge, type Graph, type StateNode } from '../analysis/graph.js';
import { identityOf } from '../analysis/references.js';
import { isSkill, isUrl } from '../resolve/specifier.js';
import type { Resolver } from '../scope/scope.js';
import { type Finding, note, type StateFinding, withFile } from './finding.js';
import { neverReturns, statesThatReturn } from './flow.js';

export interface Children {
  findings: Finding[];
  /** The states of other workflows that this one can reach. */
  reached: Map<Graph, Set<StateNode>>;
  /** The states at which workflow tags enter this workflow itself. */
  entries: string[];
}

interface Visit {
  graph: Graph;
  state: string;
  /** The workflow calls that are open. */
  calls: Edge[];
}

/** Follows workflow tags from every state of `root`. It downloads nothing. */
export async function walkChildren(root: Graph, resolver: Resolver, windows?: boolean): Promise<Children> {
  const walk = new ChildWalk(root, resolver, windows);
  for (const state of root.nodes.keys()) walk.add({ graph: root, state, calls: [] });
  for (const visit of walk.queue) await walk.followEdges(visit);
  return walk;
}

class ChildWalk implements Children {
  readonly findings: Finding[] = [];
  readonly reached: Map<Graph, Set<StateNode>> = new Map();
  readonly entries: string[] = [];
  readonly queue: Visit[] = [];
  /** A state is visited once at each depth. */
  private readonly depths: Map<StateNode, Set<number>> = new Map();
  private readonly graphs: Map<string, Graph>;
  private readonly returning: Map<Graph, Set<string>> = new Map();

  constructor(
    private readonly root: Graph,
    private readonly resolver: Resolver,
    private readonly windows?: boolean,
  ) {
    this.graphs = new Map([[identityOf(root.scope), root]]);
  }

  add(visit: Visit): void {
    const { graph, state, calls } = visit;
    const node = graph.nodes.get(state);
    if (!node || this.depths.get(node)?.has(calls.length)) return;
    this.depths.set(node, (this.depths.get(node) ?? new Set<number>()).add(calls.length));
    if (graph !== this.root) this.reached.set(graph, (this.reached.get(graph) ?? new Set<StateNode>()).add(node));
    this.queue.push(visit);
  }

  async followEdges({ graph, state, calls }: Visit): Promise<void> {
    for (const edge of graph.nodes.get(state)?.edges ?? []) {
      // A worker starts with an empty return stack.
      const worker = edge.tag === 'fork' && edge.role === 'target';
      if (edge.to) this.add({ graph, state: edge.to, calls: worker ? [] : calls });
      const child = edge.role === 'workflow' ? await this.enter(graph, edge) : undefined;
      if (!child) continue;
      if (child.graph === this.root) this.entries.push(child.state);
      if (!pushesReturn(edge.tag)) {
        this.add({ ...child, calls: [] });
        continue;
      }
      if (graph === this.root && !this.returns(child.graph, child.state)) this.findings.push(neverReturns(graph, edge));
      if (calls.length < MAX_WORKFLOW_NESTING) this.add({ ...child, calls: [...calls, edge] });
      else this.report(graph, edge, tooDeep([...calls, edge]));
    }
  }

  private async enter(from: Graph, edge: Edge): Promise<Omit<Visit, 'calls'> | undefined> {
    const { specifier } = edge;
    if (specifier === undefined) {
      const message = `the workflow of this <${edge.tag}> is known only when the step runs, so it is not checked.`;
      if (edge.dynamic) this.report(from, edge, note('info', 'workflow-not-checked', message));
      return undefined;
    }
    try {
      const { scope, state } = await this.resolver.resolve(specifier, from.scope.base, { offline: true });
      const graph = this.graphs.get(identityOf(scope)) ?? buildGraph(scope, this.windows);
      this.graphs.set(identityOf(scope), graph);
      return { graph, state };
    } catch (error) {
      // A download or a skill may well be there where the workflow runs.
      const elsewhere = isUrl(specifier) || isSkill(specifier);
      const check = elsewhere ? 'workflow-not-checked' : 'missing-workflow';
      this.report(from, edge, note(elsewhere ? 'warning' : 'error', check, messageOf(error)));
      return undefined;
    }
  }

  private returns(graph: Graph, state: string): boolean {
    const states = this.returning.get(graph) ?? statesThatReturn(graph);
    this.returning.set(graph, states);
    return states.has(state);
  }

  private report(graph: Graph, { from, line }: Edge, found: StateFinding): void {
    const finding = withFile(graph.scope, from, { ...found, line });
    this.findings.push(graph === this.root ? finding : { ...finding, file: `${graph.scope.name}/${from}` });
  }
}

/** A workflow that calls itself may stop in time, so that is only a warning. */
function tooDeep(calls: Edge[]): StateFinding {
  const limit = `workflow calls may nest ${MAX_WORKFLOW_NESTING} deep`;
  if (new Set(calls).size < calls.length) {
    return note('warning', 'workflow-nesting', `${limit}, and this one is recursive. Make sure that it stops in time.`);
  }
  const chain = calls.map(({ raw }) => raw).join(' -> ');
  return note('error', 'workflow-nesting', `${limit}, and this is call ${calls.length}: ${chain}. Flatten the chain.`);
}
