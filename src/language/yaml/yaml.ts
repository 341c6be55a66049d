// Reads all YAML. `yaml` would report lines by itself, but lint of 1,000 states then takes 1.15 s of CPU and not 0.73 s.
import type * as Yaml from 'js-yaml';
import type { Problem } from '../tags/tag.js';
import { explain, type Fault, findFault, findNoBreakSpaces } from './faults.js';
import { Outline, type YamlNode } from './outline.js';
import { coreSchema } from './schema.js';

export type YamlPath = (string | number)[];

export interface ParsedYaml {
  /** `undefined` for an empty or broken text. */
  data: unknown;
  /** The line of the key or item at a path, or of the nearest one above it that exists. */
  lineOf(path: YamlPath): number | undefined;
  /** A scalar as it was written, so that `007` or `1.0` can stay text. */
  textOf(path: YamlPath): string | undefined;
  /** The last key of a path, as it was written. */
  keyOf(path: YamlPath): string | undefined;
  problems: Problem[];
}

const MAX_DEPTH: number = 500;
const MAX_MERGED_KEYS: number = 1_000_000;
const MAX_PROBLEMS: number = 20;

/** YAML forbids control characters, but scripts hold colour codes. So private-use characters replace them while it parses. */
const CONTROL = /[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu;
const PLACEHOLDER = /[\u{10fe00}-\u{10fe9f}\u{10fefe}\u{10feff}]/gu;
const FIRST_PLACEHOLDER = 0x10fe00;

let library: { yaml: typeof Yaml; schema: Yaml.Schema } | undefined;

/** Never throws: whatever is wrong comes back as problems. */
export function parseYaml(source: string): ParsedYaml {
  const text = source.replace(/^\ufeff/, '');
  const outline = new Outline(text.replace(CONTROL, toPlaceholder));
  const faults = read(outline, outline.text !== text);
  return {
    data: faults.length === 0 ? (outline.documents[0]?.value ?? undefined) : undefined,
    lineOf: (path: YamlPath): number | undefined => outline.locate(path).line,
    textOf: (path: YamlPath): string | undefined => asWritten(outline, outline.locate(path).node),
    keyOf: (path: YamlPath): string | undefined => asWritten(outline, outline.locate(path).key),
    problems: faults.slice(0, MAX_PROBLEMS).map(({ message, offset }) => ({
      severity: 'error',
      check: 'frontmatter-parse-error',
      message: `the YAML cannot be read: ${message}.`,
      line: offset === undefined ? undefined : outline.text.slice(0, offset).split('\n').length,
    })),
  };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function asWritten({ text }: Outline, node?: YamlNode): string | undefined {
  if (node?.kind !== 'scalar') return node?.value === null ? '' : undefined;
  if (typeof node.value === 'string') return node.value;
  // Any other scalar is one word, which may follow a comment, an anchor or a tag.
  return text
    .slice(node.start, node.end)
    .trimEnd()
    .split(/[\s"']/)
    .findLast(Boolean);
}

function read(outline: Outline, hasPlaceholders: boolean): Fault[] {
  library ??= loadLibrary();
  const options: Yaml.LoadOptions & Record<'maxDepth' | 'maxTotalMergeKeys', number> = {
    schema: library.schema,
    maxDepth: MAX_DEPTH,
    maxTotalMergeKeys: MAX_MERGED_KEYS,
    listener(event: Yaml.EventType, state: Yaml.State): void {
      if (hasPlaceholders && typeof state.result === 'string') {
        state.result = state.result.replace(PLACEHOLDER, fromPlaceholder);
      }
      outline.record(event, state);
    },
    onWarning(warning: Yaml.YAMLException): void {
      // People put a closing bracket under its key, as in JSON. Any other line there was meant as the next key.
      const closes = /[\]}]/.test(outline.text.charAt(warning.mark.position));
      if (warning.reason === 'deficient indentation' && !closes) throw warning;
    },
  };
  try {
    library.yaml.loadAll(outline.text, null, options);
  } catch (error) {
    const spaces = findNoBreakSpaces(outline, (error as Partial<Yaml.YAMLException>).mark?.position ?? 0);
    return spaces.length > 0 ? spaces : [explain(error, outline)];
  }
  const spaces = findNoBreakSpaces(outline);
  const fault = findFault(outline);
  return spaces.length > 0 || !fault ? spaces : [fault];
}

/** The bundle evaluates a `require` when it is first called, so a workflow with no YAML does not load the parser. */
function loadLibrary(): NonNullable<typeof library> {
  // Version 5 refuses a closing bracket under its key.
  const yaml: typeof Yaml = require('js-yaml');
  return { yaml, schema: coreSchema(yaml) };
}

function toPlaceholder(control: string): string {
  return String.fromCodePoint(FIRST_PLACEHOLDER + (control.charCodeAt(0) & 0xff));
}

function fromPlaceholder(character: string): string {
  const byte = (character.codePointAt(0) ?? 0) - FIRST_PLACEHOLDER;
  return String.fromCharCode(byte < 0xfe ? byte : 0xff00 + byte);
}
