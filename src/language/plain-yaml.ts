// The YAML parser needs a third of a millisecond for a small file, too long for a thousand states, manifests or skills.
// So the few forms that nearly all of them keep to are read here, and anything else is left to the parser.
import type { ParsedYaml, YamlPath } from './yaml.js';

const MAX_LENGTH = 8192;
const ENTRY = /^([A-Za-z][\w-]{0,99}):(?: +(\S.*))?$/;
const KEYWORD = /^(?:true|false|null)$/i;
/** Tabs, control characters, unusual spaces, and spaces at the end of a line. */
const UNUSUAL = /[^\n -~\u00a1-\uffff]|[^\S \n]| $/m;

/** What `parse` would give, or undefined. `parse` is called only for the place of something nested. */
export function readPlainYaml(text: string, parse: (text: string) => ParsedYaml): ParsedYaml | undefined {
  if (text.length > MAX_LENGTH || UNUSUAL.test(text)) return undefined;
  const lines = text.split('\n');
  const data = mapping(lines);
  if (!data) return undefined;
  let parsed: ParsedYaml | undefined;
  const whole = (): ParsedYaml => {
    parsed ??= parse(text);
    return parsed;
  };
  const indexOf = (key: unknown): number => lines.findIndex((line) => line.startsWith(`${key}:`));
  return {
    data,
    problems: [],
    lineOf(path: YamlPath): number | undefined {
      const [key = '', item] = path;
      const at = indexOf(key);
      if (at >= 0 && path.length === 1) return at + 1;
      const value = data[key];
      const listed = Array.isArray(value) && typeof item === 'number' && item < value.length && path.length === 2;
      return listed && lines[at + 1]?.startsWith('  - ') ? at + 2 + item : whole().lineOf(path);
    },
    textOf(path: YamlPath): string | undefined {
      const value = path.length === 1 ? data[path[0] ?? ''] : undefined;
      if (typeof value === 'string') return value;
      return typeof value === 'number' ? ENTRY.exec(lines[indexOf(path[0])] ?? '')?.[2] : whole().textOf(path);
    },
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
    if (!lines.every((line) => line.startsWith('- '))) return mapping(lines);
    const items = lines.map((line) => line.slice(2));
    return items[0]?.startsWith('{') ? inlineMappings(items) : list(items);
  }
  if (!/^[>|]-?$/.test(style) || lines.some((line) => line.startsWith(' '))) return undefined;
  return lines.join(style.startsWith('>') ? ' ' : '\n') + (style.endsWith('-') ? '' : '\n');
}

function flow(text: string): unknown {
  if (text.startsWith('{')) return json(text);
  if (/^\[[\w ,.|-]*\]$/.test(text)) return list(text.slice(1, -1).split(','));
  return /^\d{1,9}(?:\.\d{1,9})?$/.test(text) ? Number(text) : scalar(text);
}

/** The entries of `allowed_transitions`. */
function inlineMappings(items: string[]): unknown[] | undefined {
  const values = items.map((item) => {
    const pairs = /^\{ ?(\w+: [\w.-]+(?:, \w+: [\w.-]+)*) ?\}$/.exec(item)?.[1];
    return pairs && mapping(pairs.split(', '));
  });
  return values.every(Boolean) ? values : undefined;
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
  return /^(?:[A-Za-z\u00c0-\uffff]|\d+\.\d+\.\d|\d+_[A-Za-z])/.test(text) &&
    !/:(?: |$)| #/.test(text) &&
    !KEYWORD.test(text)
    ? text
    : undefined;
}
