// The YAML parser needs a third of a millisecond for a small header, too long for a library of a thousand.
// So the few forms that nearly every skill keeps to are read here, and anything else is left to the parser.
import type { Frontmatter } from '../language/frontmatter.js';
import type { YamlPath } from '../language/yaml.js';

export type Header = Pick<Frontmatter, 'data' | 'body' | 'lineOf' | 'textOf' | 'problems'>;

const MAX_HEADER_LENGTH = 8192;
const ENTRY = /^([A-Za-z][\w-]{0,99}):(?: +(\S.*))?$/;
const KEYWORD = /^(?:true|false|null)$/i;
/** Tabs, control characters, unusual spaces, and spaces at the end of a line. */
const UNUSUAL = /[^\n -~\u00a1-\uffff]|[^\S \n]| $/m;

/** The same as `splitFrontmatter` gives, or undefined. */
export function readPlainHeader(source: string): Header | undefined {
  const end = source.startsWith('---\n') ? source.indexOf('\n---\n') : -1;
  const text = source.slice(4, end);
  if (end < 0 || end > MAX_HEADER_LENGTH || UNUSUAL.test(text)) return undefined;
  const lines = text.split('\n');
  const data = mapping(lines);
  if (!data) return undefined;
  const indexOf = ([key]: YamlPath): number => lines.findIndex((line) => line.startsWith(`${key}:`));
  return {
    data,
    body: source.slice(end + '\n---\n'.length),
    problems: [],
    lineOf: (path: YamlPath): number => indexOf(path) + 2,
    textOf: (path: YamlPath): string | undefined =>
      path.length === 1 ? ENTRY.exec(lines[indexOf(path)] ?? '')?.[2] : undefined,
  };
}

function mapping(lines: string[]): Record<string, unknown> | undefined {
  const data: Record<string, unknown> = {};
  for (let index = 0; index < lines.length; ) {
    const line = lines[index++] ?? '';
    if (line === '') continue;
    const [, key, inline] = ENTRY.exec(line) ?? [];
    if (!key || KEYWORD.test(key) || key in data) return undefined;
    const below: string[] = [];
    while (lines[index]?.startsWith('  ')) below.push(lines[index++]?.slice(2) ?? '');
    data[key] = below.length > 0 ? block(inline, below) : flow(inline ?? '');
    if (data[key] === undefined) return undefined;
  }
  return Object.keys(data).length > 0 ? data : undefined;
}

function block(style: string | undefined, lines: string[]): unknown {
  if (style === undefined) {
    if (lines[0]?.startsWith('{')) return json(lines.join('\n'));
    return lines.every((line) => line.startsWith('- ')) ? list(lines.map((line) => line.slice(2))) : mapping(lines);
  }
  if (!/^[>|]-?$/.test(style) || lines.some((line) => line.startsWith(' '))) return undefined;
  return lines.join(style.startsWith('>') ? ' ' : '\n') + (style.endsWith('-') ? '' : '\n');
}

function flow(text: string): unknown {
  if (text.startsWith('{')) return json(text);
  if (/^\[[\w ,.|-]*\]$/.test(text)) return list(text.slice(1, -1).split(','));
  return /^\d{1,9}(?:\.\d{1,9})?$/.test(text) ? Number(text) : scalar(text);
}

/** Skills from ClawHub write their metadata as JSON. */
function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function list(items: string[]): unknown[] | undefined {
  const values = items.map((item) => scalar(item.trim()));
  return values.every((value) => typeof value === 'string') ? values : undefined;
}

function scalar(text: string): string | boolean | undefined {
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^"[^"\\]*"$|^'[^']*'$/.test(text)) return text.slice(1, -1);
  return /^(?:[A-Za-z\u00c0-\uffff]|\d+\.\d+\.\d)/.test(text) && !/:(?: |$)| #/.test(text) && !KEYWORD.test(text)
    ? text
    : undefined;
}
