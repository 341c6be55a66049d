// The picture of `ray diagram --html`, which works without scripts. web/graph needs a browser and the daemon's API.
import { Graph, layout } from '@dagrejs/dagre';
import { RayError } from '../../base/error.js';
import type { Arrow, Box, Drawing } from './drawing.js';

type Point = { x: number; y: number };
/** The point is where the label goes. */
type Route = Point & { points: Point[] };
type Area = Point & { width: number; height: number };

/** The layout's time and memory grow with the square of this. */
const MAX_ITEMS: number = 400;
/** Of the 13px monospace font that the page sets. */
const CHAR_WIDTH: number = 7.9;

export function toSvg({ title, boxes, arrows }: Drawing): string {
  if (Math.max(boxes.length, arrows.length) > MAX_ITEMS) {
    const size = `${boxes.length} boxes and ${arrows.length} arrows`;
    throw new RayError('limit', `${title} has ${size}; a page holds ${MAX_ITEMS} of each. Leave out --html.`);
  }
  const graph = new Graph({ multigraph: true }).setGraph({ nodesep: 36, ranksep: 44, marginx: 16, marginy: 16 });
  for (const { id, label } of boxes) graph.setNode(id, { width: widthOf(label) + 40, height: 38 });
  for (const [index, { from, to, label }] of arrows.entries()) {
    graph.setEdge(from, to, label ? { width: widthOf(label) + 8, height: 18, labelpos: 'c' } : {}, String(index));
  }
  layout(graph);

  const { width, height } = graph.graph();
  return [
    `<svg width="${Math.round(width)}" height="${Math.round(height)}" role="group" aria-label="States and transitions">`,
    '<marker id="head" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="7" markerHeight="7" orient="auto">',
    '<path d="M0 0 10 5 0 10z"/></marker>',
    ...arrows.map((arrow, index) => {
      const route = graph.edge(arrow.from, arrow.to, String(index));
      return drawArrow(arrow, arrow.from === arrow.to ? loopOf(graph.node(arrow.from), route) : route);
    }),
    ...boxes.map((box) => drawBox(box, graph.node(box.id))),
    '</svg>',
  ].join('\n');
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** The layout leaves room beside a box for an arrow back to it, but its points do not form a loop. */
function loopOf(box: Area, { x, y }: Point): Route {
  const side = box.x + box.width / 2 - 4;
  const points = [
    { x: side, y: box.y - 8 },
    { x, y: box.y - 30 },
    { x, y: box.y + 30 },
    { x: side + 2, y: box.y + 8 },
  ];
  return { x, y, points };
}

function drawArrow({ label, dashed }: Arrow, { points, ...middle }: Route): string {
  // Each bend is the control point of a curve that ends halfway to the next.
  const path = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${pair(point)}`;
    if (!next) return '';
    const end = index === points.length - 2 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${pair(point)} ${pair(end)}`;
  });
  const text = label && drawText(label, middle);
  return `<g class="arrow${dashed ? ' dashed' : ''}"><path d="${path.join('')}" marker-end="url(#head)"/>${text}</g>`;
}

function drawBox({ id, kind, label, source }: Box, area: Area): string {
  const box = `<g class="box ${kind}">${drawShape(kind, area)}${drawText(label, area)}</g>`;
  return source === undefined ? box : `<a href="#${id}">${box}</a>`;
}

function drawShape(kind: Box['kind'], { x, y, width, height }: Area): string {
  const [left, right] = [Math.round(x - width / 2), Math.round(x + width / 2)];
  const [top, bottom] = [Math.round(y - height / 2), Math.round(y + height / 2)];
  if (kind === 'ask') return `<path d="M${left + 12} ${top}H${right}l-12 ${height}H${left}z"/>`;
  if (kind === 'script') {
    return `<path d="M${left + 12} ${top}H${right - 12}l12 ${height / 2}l-12 ${height / 2}H${left + 12}L${left} ${Math.round(y)}z"/>`;
  }
  const radius = ['start', 'end', 'unknown'].includes(kind) ? height / 2 : 4;
  const rect = `<rect x="${left}" y="${top}" width="${Math.round(width)}" height="${height}" rx="${radius}"/>`;
  return kind === 'workflow' ? `${rect}<path d="M${left + 8} ${top}V${bottom}M${right - 8} ${top}V${bottom}"/>` : rect;
}

function drawText(label: string, { x, y }: Point): string {
  return `<text x="${Math.round(x)}" y="${Math.round(y)}">${escapeHtml(label)}</text>`;
}

/** East Asian characters and emoji take two columns. */
function widthOf(label: string): number {
  return [...label].reduce((sum, char) => sum + (char >= '\u2e80' ? 2 : 1), 0) * CHAR_WIDTH;
}

function pair({ x, y }: Point): string {
  return `${Math.round(x)} ${Math.round(y)}`;
}
