// Turns a workflow's graph into the boxes and arrows that both diagram formats show.
import { clip } from '../../base/clip.js';
import { actionOf } from '../../language/states/flow.js';
import { isFork } from '../../language/tags/check-tag.js';
import type { Edge, Graph } from '../analysis/graph.js';

export type BoxKind = 'start' | 'end' | 'prompt' | 'script' | 'ask' | 'workflow' | 'missing' | 'unknown';

export interface Box {
  /** Made up here, so that no name has to be a valid identifier anywhere. */
  id: string;
  kind: BoxKind;
  label: string;
  /** The text of a state. */
  source?: string;
}

export interface Arrow {
  from: string;
  to: string;
  label: string;
  dashed: boolean;
}

/** What a diagram shows, in whatever format. */
export interface Drawing {
  title: string;
  boxes: Box[];
  arrows: Arrow[];
}

const MAX_LABEL: number = 60;

export function draw({ scope, nodes, onError }: Graph, entry: string | undefined): Drawing {
  const boxes = new Map<string, Box>();
  const arrows = new Map<string, Arrow>();
  const box = (kind: BoxKind, label: string, key: string = label, source?: string): string => {
    const found = boxes.get(`${kind} ${key}`) ?? { id: `n${boxes.size}`, kind, label: oneLine(label), source };
    boxes.set(`${kind} ${key}`, found);
    return found.id;
  };
  const state = (name: string): string => {
    const node = nodes.get(name);
    const action = actionOf(node?.settings);
    if (action === 'land' || action === 'merge') return box('script', `${name} (${action})`, name, node?.body);
    return box(action ?? node?.kind ?? 'missing', name, name, node?.body);
  };
  const arrow = (from: string, to: string, label: string, dashed: boolean = false): void => {
    arrows.set(`${from} ${to} ${label}`, { from, to, label: oneLine(label), dashed });
  };

  if (entry) arrow(box('start', 'start'), state(entry), '');
  if (onError?.to) arrow(box('unknown', 'any failure'), state(onError.to), 'on_error', true);
  for (const node of nodes.values()) {
    const from = state(node.state);
    for (const edge of node.edges) {
      const to = edge.to ? state(edge.to) : box(...boxOutsideScope(edge));
      if (edge.tag !== 'ask') {
        arrow(from, to, labelOf(edge), isDashed(edge));
        continue;
      }
      const { options, timeout, next } = edge.attributes;
      const ask = box('ask', options ? `ask: ${options}` : 'ask', JSON.stringify([from, next, options, timeout]));
      arrow(from, ask, '');
      if (edge.role === 'next') arrow(ask, to, 'answer');
      else arrow(ask, to, timeout ? `after ${timeout}` : 'timeout', true);
    }
    if (node.opaque || (node.kind === 'script' && node.edges.length === 0))
      arrow(from, box('unknown', '?', from), '', true);
  }
  return { title: scope.name, boxes: [...boxes.values()], arrows: [...arrows.values()] };
}

/** The end of an edge that is no state of the scope. */
function boxOutsideScope({ from, role, raw, dynamic }: Edge): [BoxKind, label: string, key?: string] {
  if (role === 'result') return ['end', 'result', from];
  if (role === 'workflow') return ['workflow', raw || '?', dynamic ? `${from} ${raw}` : raw];
  return dynamic || !raw ? ['unknown', raw || '?', `${from} ${raw}`] : ['missing', raw];
}

function labelOf({ tag, role, numbered, setting, branch }: Edge): string {
  if (setting) return setting === 'next' ? (branch ?? '') : setting;
  if (role === 'result' || numbered) return '';
  return role === 'return' || role === 'next' ? role : tag;
}

/** A call's return and the start of a worker are dashed, since they are not this agent's next move. */
function isDashed({ tag, role, setting }: Edge): boolean {
  if (setting) return setting !== 'next';
  return role === 'return' || (isFork(tag) && role !== 'next');
}

function oneLine(label: string): string {
  return clip(label.slice(0, 4 * MAX_LABEL).replace(/[\s\p{Cc}]+/gu, ' '), MAX_LABEL);
}
