import type { EventType, State } from 'js-yaml';

/** A value, and where it was written. */
export interface YamlNode {
  value: unknown;
  /** `null` for an alias, and where nothing is written. */
  kind: string | null;
  line: number;
  /** Spaces and comments around the value may be included. */
  start: number;
  end: number;
  children: YamlNode[];
  entries?: Map<string, YamlEntry>;
}

/** A key and its value, or an item of a list. */
export interface YamlEntry {
  key?: YamlNode;
  node?: YamlNode;
}

const GAP = /(?:[ \t\r\n]+|#.*)*/y;

/** The position of each value in a YAML text, built from the events of js-yaml's listener. */
export class Outline {
  readonly documents: YamlNode[] = [];
  /** What the parser is in the middle of, outermost first. */
  readonly open: YamlNode[] = [];
  /** Every node, each after its children. */
  readonly closed: YamlNode[] = [];

  constructor(readonly text: string) {}

  record(event: EventType, { result, kind, line, position }: State): void {
    if (event === 'open') {
      this.open.push({ value: null, kind: null, line: line + 1, start: position, end: position, children: [] });
      return;
    }
    const node = this.open.pop() as YamlNode;
    const [first] = node.children;
    // What might have been a key is read as one first, and so is reported twice.
    const repeated = first !== undefined && node.children.length === 1 && Object.is(first.value, result);
    if (repeated) first.line = node.line;
    else {
      node.value = result;
      node.kind = kind;
      node.end = position;
      if (kind !== 'mapping' && kind !== 'sequence') node.children = [];
      this.closed.push(node);
    }
    (this.open.at(-1)?.children ?? this.documents).push(repeated ? first : node);
  }

  /** The node at a path, and the line of its entry or else of the nearest one above it. */
  locate(path: (string | number)[]): YamlEntry & { line?: number } {
    let node = this.documents[0];
    let key: YamlNode | undefined;
    let line: number | undefined;
    for (const step of path) {
      const entry = node && this.entriesOf(node).get(String(step));
      node = entry?.node;
      key = entry?.key;
      line = (entry?.key ?? node)?.line ?? line;
    }
    return { key, node, line };
  }

  entriesOf(node: YamlNode): Map<string, YamlEntry> {
    node.entries ??= new Map(node.kind === 'sequence' ? itemsOf(node) : this.pairsOf(node));
    return node.entries;
  }

  /** The offset of the next character that is no space or comment. */
  skipGap(offset: number): number {
    GAP.lastIndex = offset;
    return GAP.test(this.text) ? GAP.lastIndex : offset;
  }

  private pairsOf({ children }: YamlNode): [string, YamlEntry][] {
    const pairs: [string, YamlEntry][] = [];
    for (let index = 0; index < children.length; index++) {
      const key = children[index] as YamlNode;
      const node = this.text[this.skipGap(key.end)] === ':' ? children[++index] : undefined;
      if (key.end > key.start) pairs.push([key.value instanceof Object ? '' : String(key.value), { key, node }]);
    }
    return pairs;
  }
}

/** A dash with nothing after it has no node, and `[key: value]` has two. */
function itemsOf({ value, children }: YamlNode): [string, YamlEntry][] {
  let next = 0;
  return (value as unknown[]).map((item, index) => {
    const child = children[next];
    if (!child || (item === null && child.value !== null)) return [String(index), {}];
    if (Object.is(child.value, item)) return [String(index), { node: children[next++] }];
    const pair = children.slice(next, next + 2);
    next += 2;
    return [String(index), { node: { ...child, value: item, kind: 'mapping', children: pair } }];
  });
}
