// Changes keys of a frontmatter. Only the lines of a changed key are written anew, so the rest stays as it was typed.
import {
  Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  YAMLMap,
  YAMLSeq,
} from 'yaml';

/** `null` removes the key. */
export type HeaderValue = string | number | boolean | string[] | null;

const STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

/** `header` is the text between the two `---` lines, and is empty or ends with a line end. */
export function setKey(header: string, key: string, value: HeaderValue): string {
  const document = parseDocument(header);
  const map = isMap(document.contents) ? document.contents : undefined;
  if (map?.flow) {
    if (value === null) document.delete(key);
    else document.set(key, value);
    return document.toString(STYLE);
  }
  const pair = map?.items.find((item) => isScalar(item.key) && item.key.value === key);
  if (!pair) return value === null ? header : header + render(key, nodeFor(value));
  const old = isNode(pair.value) ? pair.value : undefined;
  const start = pair.key.range[0];
  const lineEnd = header.indexOf('\n', (old ?? pair.key).range[2] - 1);
  const kept = (item: unknown): boolean =>
    Array.isArray(value) && isScalar(item) && value.includes(item.value as string);
  const dropped = isSeq(old) ? old.items.filter((item) => !kept(item)).filter(isNode) : [];
  const text = dropped.map(commentsOf).join('') + (value === null ? commentsOf(old) : render(key, nodeFor(value, old)));
  return header.slice(0, start) + text + header.slice(lineEnd + 1);
}

/** The new value, in the style of the old and with its comments. */
function nodeFor(value: NonNullable<HeaderValue>, old?: Node): Node {
  const node = Array.isArray(value) ? listFor(value, old) : new Scalar(value);
  if (isScalar(node) && isScalar(old) && typeof value === 'string' && old.type !== Scalar.PLAIN) node.type = old.type;
  return Object.assign(node, { comment: old?.comment, commentBefore: old?.commentBefore, anchor: old?.anchor });
}

function listFor(values: string[], old?: Node): YAMLSeq {
  const list = new YAMLSeq();
  const items = isSeq(old) ? old.items : [];
  list.flow = isSeq(old) ? old.flow : true;
  list.items = values.map((value) => items.find((item) => isScalar(item) && item.value === value) ?? new Scalar(value));
  return list;
}

function render(key: string, node: Node): string {
  const map = new YAMLMap();
  map.add(new Pair(new Scalar(key), node));
  return new Document(map).toString(STYLE);
}

/** A comment outlives its value, on a line of its own. */
function commentsOf(node: Node | undefined): string {
  const lines = [node?.commentBefore, node?.comment].flatMap((comment) => comment?.split('\n') ?? []);
  return lines.map((line) => `#${line}\n`).join('');
}
