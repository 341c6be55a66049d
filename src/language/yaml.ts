import type * as Yaml from 'yaml';
import { messageOf } from './error.js';
import { readPlainYaml } from './plain-yaml.js';
import type { Problem } from './tag.js';

export type YamlPath = (string | number)[];

export interface ParsedYaml {
  /** `undefined` for an empty or broken text. */
  data: unknown;
  /** The line of the key or item at a path, or of the nearest one above it that exists. */
  lineOf(path: YamlPath): number | undefined;
  /** A scalar as it was written, so that `007` or `1.0` can stay text. */
  textOf(path: YamlPath): string | undefined;
  problems: Problem[];
}

type Fault = { message: string; offset?: number };

const MAX_ALIASES: number = 2000;
const MAX_PROBLEMS: number = 20;

let library: typeof Yaml | undefined;

/** Reads YAML that someone else wrote. Whatever is wrong comes back as problems. */
export function parseYaml(text: string): ParsedYaml {
  return readPlainYaml(text, parseAnyYaml) ?? parseAnyYaml(text);
}

export function parseAnyYaml(text: string): ParsedYaml {
  // Bundled, a require is evaluated on first use, so a workflow with no YAML never pays for the parser.
  // Each further one would copy all of its exports again.
  library ??= require('yaml') as typeof Yaml;
  const yaml = library;
  const lineCounter = new yaml.LineCounter();
  const lineAt = (offset?: number): number | undefined =>
    offset === undefined ? undefined : lineCounter.linePos(offset).line;
  let root: unknown;
  let data: unknown;
  let faults: Fault[];
  try {
    // The library's own check of unique keys takes quadratic time.
    const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'error' } as const;
    const document = yaml.parseDocument(text, options);
    root = document.contents;
    faults = text.includes('\u00a0') ? findNoBreakSpaces(yaml, document, text, lineCounter) : [];
    if (faults.length === 0)
      faults = document.errors.map((error) => ({ message: explain(error), offset: error.pos[0] }));
    if (faults.length === 0) faults = findFaults(yaml, document);
    if (faults.length === 0) data = document.toJS({ maxAliasCount: MAX_ALIASES }) ?? undefined;
  } catch (error) {
    faults = [{ message: error instanceof RangeError ? 'it is nested too deeply' : messageOf(error) }];
  }

  const firstOfLine = new Map(faults.toReversed().map((fault) => [lineAt(fault.offset), fault.message]));
  const problems = [...firstOfLine].sort(([a = 0], [b = 0]) => a - b).slice(0, MAX_PROBLEMS);
  return {
    data,
    lineOf: (path: YamlPath): number | undefined => lineAt(locate(yaml, root, path).offset),
    textOf(path: YamlPath): string | undefined {
      const { node } = locate(yaml, root, path);
      return yaml.isScalar(node) ? node.source : undefined;
    },
    problems: problems.map(([line, message]) => ({
      severity: 'error',
      check: 'frontmatter-parse-error',
      message: `the YAML cannot be read: ${message}.`,
      line,
    })),
  };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function explain({ code, message }: Yaml.YAMLError): string {
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return 'a value holds ": " or is wrongly indented. Put such a value in quotes';
  if (code === 'MULTIPLE_DOCS') return 'it holds more than one document. Remove the --- between them';
  return message.replace(/\.$/, '');
}

/**
 * Text copied from a web page has no-break spaces, which YAML takes for letters. In an indent, or after a key or a dash,
 * one gives an error that blames something else, or a wrong value and no error. Within a value it is just text.
 */
function findNoBreakSpaces(yaml: typeof Yaml, document: Yaml.Document, text: string, lines: Yaml.LineCounter): Fault[] {
  const suspects = text.split('\n').map((line) => /^[ -]*(?:\w[\w.-]*:)?\u00a0/.test(line));
  yaml.visit(document, {
    Scalar(_key: unknown, { type, range }: Yaml.Scalar): void {
      // In a broken document, an unquoted value may have swallowed the lines after it.
      if (!range || (type === 'PLAIN' && document.errors.length > 0)) return;
      suspects.fill(false, lines.linePos(range[0]).line, lines.linePos(range[1] - 1).line);
    },
  });
  const message = 'the line holds a no-break space. Type an ordinary one';
  return suspects.flatMap((suspect, index) => (suspect ? { message, offset: lines.lineStarts[index] } : []));
}

function findFaults(yaml: typeof Yaml, document: Yaml.Document): Fault[] {
  const faults: Fault[] = [];
  const anchors = new Map<string, unknown>();
  let aliases = 0;
  yaml.visit(document, {
    Node(_key: unknown, node: Yaml.Node, ancestors: readonly unknown[]): void {
      const offset = node.range?.[0];
      if (node.anchor) anchors.set(node.anchor, node);
      if (yaml.isAlias(node)) {
        const source = anchors.get(node.source);
        if (!source) faults.push({ message: `*${node.source} names no anchor. Quote it if it is text`, offset });
        if (ancestors.includes(source)) faults.push({ message: `*${node.source} contains itself`, offset });
        if (++aliases === MAX_ALIASES) faults.push({ message: `it has ${MAX_ALIASES} aliases or more`, offset });
      }
      const seen = new Set<string>();
      for (const { key } of yaml.isMap(node) ? node.items : []) {
        if (!yaml.isScalar(key)) {
          const hint = 'a key is not plain text. Put a value that starts with {{ in quotes';
          if (yaml.isCollection(key)) faults.push({ message: hint, offset });
          continue;
        }
        const name = String(key.value);
        if (seen.has(name)) faults.push({ message: `${key.source} is given twice. Keep one`, offset: key.range?.[0] });
        seen.add(name);
      }
    },
  });
  return faults;
}

function locate(yaml: typeof Yaml, root: unknown, path: YamlPath): { node: unknown; offset: number | undefined } {
  let node = root;
  let offset: number | undefined;
  for (const step of path) {
    const items = yaml.isMap(node) ? node.items : [];
    const pair = items.find(({ key }) => yaml.isScalar(key) && String(key.value) === String(step));
    node = yaml.isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair ? pair.key : node;
    if (yaml.isNode(start)) offset = start.range?.[0];
  }
  return { node, offset };
}
