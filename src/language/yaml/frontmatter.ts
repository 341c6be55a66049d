import type GrayMatter from 'gray-matter';
import type { Problem } from '../tags/tag.js';
import type { SettingsSource } from './settings-source.js';
import { isMapping, type ParsedYaml, parseYaml } from './yaml.js';

export interface Frontmatter extends SettingsSource {
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
}

/** Splits decoded text, with LF line ends, at its frontmatter. */
export function splitFrontmatter(source: string): Frontmatter {
  // Only YAML gets as far as gray-matter, which would evaluate `---js`.
  if (!/^---[ \t]*(?:ya?ml[ \t]*)?\n/.test(source)) return noFrontmatter(source);
  const close = source.indexOf('\n---');
  if (close < 0) {
    const meant = /^.*\n\s*[\w-]+:\s/.test(source);
    return noFrontmatter(source, meant ? 'the frontmatter is never closed. End it with a line of ---.' : undefined);
  }
  const head = source.slice(0, close);
  const closingLine = head.split('\n').length + 1;
  // gray-matter takes quadratic time over a run of blank lines.
  if (/(?:\n[^\S\n]*){100}/.test(head)) return noFrontmatter(source, 'the frontmatter has 100 blank lines in a row.');

  let parsed: ParsedYaml | undefined;
  const engine = (text: string): object => {
    // The text starts with the line end of the opening ---, so its lines are the file's.
    parsed = parseYaml(text);
    return {};
  };
  const matter: typeof GrayMatter = require('gray-matter');
  // Options also turn off its cache.
  const { content } = matter(source.replace(/^.*/, '---'), { engines: { yaml: engine } });
  const rest = /^.*\n?/.exec(source.slice(close + '\n---'.length))?.[0] ?? '';
  const body = rest === '\n' ? content : content.slice(rest.length);

  const { data = {}, lineOf, textOf, keyOf, problems } = parsed ?? noFrontmatter(source);
  if (/[^-\s]/.test(rest)) problems.push(parseError('the closing --- must stand alone on its line.', closingLine));
  if (!isMapping(data)) problems.push(parseError('the frontmatter must be lines of "key: value".', 2));
  return { data: isMapping(data) ? data : {}, body, bodyLine: closingLine + 1, lineOf, textOf, keyOf, problems };
}

function noFrontmatter(source: string, problem?: string): Frontmatter {
  const nothing = (): undefined => undefined;
  const problems = problem ? [parseError(problem, 1)] : [];
  return { data: {}, body: source, bodyLine: 1, lineOf: nothing, textOf: nothing, keyOf: nothing, problems };
}

function parseError(message: string, line: number): Problem {
  return { severity: 'error', check: 'frontmatter-parse-error', message, line };
}
