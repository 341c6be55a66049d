import { join } from 'node:path';
import { clip } from '../../base/clip.js';
import { isFile, readSource } from '../../base/files.js';
import { asText, fieldAt } from '../../language/asks/branches.js';
import { sameTarget } from '../../language/states/state-names.js';
import type { YamlPath } from '../../language/yaml/yaml.js';
import { MAIN } from '../../machine/run.js';
import type { Report } from '../../runner/views/report.js';
import type { Case } from './case-file.js';
import type { CaseRun } from './case-run.js';
import type { Matcher, PathItem } from './case-schema.js';
import type { TracedAsk, TracedStep } from './trace.js';

const SHOWN_LENGTH = 300;
const SHOWN_STEPS = 5;

const EXIT_CODES: Record<Report['status'], number> = { completed: 0, failed: 1, cancelled: 1, asking: 2 };

/** How a run differs from its case. What only follows from an earlier difference is left out. */
export function compareWithCase(test: Case, run: CaseRun, report: Report, project: string): string[] {
  const { trace, replies, closedAsks, stopped } = run;
  const cutShort = replies.missing.size > 0 || stopped !== undefined;
  const paths = Object.entries(test.expect.path ?? {}).flatMap(([agentId, items]) =>
    comparePath(test, agentId, items, { ...run, cutShort }),
  );
  const visited = [...new Set([...trace.paths.values()].flat().map(({ label }) => label))];
  const unused = replies.unused(visited);
  if (replies.missing.size > 0) {
    return [...paths, ...replies.missing, ...unused.filter(({ misspelt }) => misspelt).map(({ message }) => message)];
  }
  if (stopped !== undefined) return [...paths, stopped, ...failuresIn(test, run)];
  const ending = compareEnding(test, report);
  if (paths.length + ending.length > 0) return [...paths, ...ending];

  const asks = [...closedAsks, ...trace.sortedAsks().filter((ask) => !closedAsks.has(ask))];
  const hidden = report.status === 'asking' ? failuresIn(test, run) : [];
  return [
    ...hidden,
    ...compareAsks(test, asks),
    ...compareValues(test, run),
    ...compareFiles(test, project),
    ...unused.map(({ message }) => message),
  ];
}

function comparePath(
  test: Case,
  agentId: string,
  items: PathItem[],
  { trace, cutShort }: Pick<CaseRun, 'trace'> & { cutShort: boolean },
): string[] {
  const visits = trace.paths.get(agentId) ?? [];
  const at = (index: number, message: string): string[] => [test.at(['expect', 'path', agentId, index], message)];
  if (visits.length === 0 && items.length > 0 && agentId !== MAIN) {
    const agents = trace.sortedPaths().map(([id]) => id);
    return cutShort
      ? []
      : at(0, `the run had no agent ${agentId}. Its agents: ${clip(agents.join(', '), SHOWN_LENGTH)}.`);
  }
  for (let index = 0; index < Math.max(items.length, visits.length); index += 1) {
    const [item, visit] = [items[index], visits[index]];
    if (!visit && cutShort) break;
    if (!item || !visit || !sameTarget(item.state, visit.label)) {
      const lines = [
        `the path of ${agentId} diverges at step ${index + 1}.`,
        `after:    ${lastSteps(visits.slice(0, index))}`,
        `expected: ${item?.state ?? 'no further step'}`,
        `got:      ${visit?.label ?? 'no further step'}`,
      ];
      return at(index, lines.join('\n  '));
    }
    const difference = describeMismatch(item.input, visit.input ?? '');
    if (difference) return at(index, `the input of ${visit.label} at step ${index + 1} ${difference}`);
  }
  return [];
}

function compareEnding(test: Case, report: Report): string[] {
  const { result, error, exit = error ? 1 : 0 } = test.expect;
  const text = report.status === 'completed' ? report.result : report.status === 'asking' ? report.asking.prompt : '';
  const fault = report.status === 'failed' || report.status === 'cancelled' ? report.error.message : undefined;
  if (EXIT_CODES[report.status] !== exit) {
    const how = report.status === 'asking' ? 'is still asking' : 'completed with';
    const outcome = fault === undefined ? `${how} ${quote(text)}` : `failed: ${fault}`;
    return [test.at(['expect', 'exit'], `expected exit ${exit}, but the run ${outcome}`)];
  }
  return [
    ...compareText(test, ['result'], 'the result', result, text),
    ...compareText(test, ['error'], 'the error', error, fault),
  ];
}

function compareAsks(test: Case, asks: TracedAsk[]): string[] {
  const expected = test.expect.asks;
  if (!expected) return [];
  if (expected.length !== asks.length) {
    const list = asks.slice(0, SHOWN_STEPS).map(({ visit, prompt }) => `\n  ${visit.label}: ${quote(prompt)}`);
    return [test.at(['expect', 'asks'], `expected ${expected.length} asks, but got ${asks.length}.${list.join('')}`)];
  }
  return asks.flatMap(({ visit, prompt }, index) =>
    compareText(test, ['asks', index], `the ask of ${visit.label}`, expected[index], prompt),
  );
}

function compareValues(test: Case, { trace }: CaseRun): string[] {
  return Object.entries(test.expect.vars ?? {}).flatMap(([key, matcher]) => {
    const [name = '', ...path] = key.split('.');
    const text = asText(fieldAt(trace.savedAs(name), path));
    if (text !== undefined) return compareText(test, ['vars', key], `the value ${key}`, matcher, text);
    const saved = [...trace.values.keys()].join(', ') || 'none';
    return test.at(['expect', 'vars', key], `the run has no value ${key}. Its values: ${saved}.`);
  });
}

function compareFiles(test: Case, project: string): string[] {
  return Object.entries(test.expect.files ?? {}).flatMap(([name, matcher]) => {
    const path = join(project, name);
    if (!isFile(path)) return test.at(['expect', 'files', name], `the run left no file ${name}.`);
    return compareText(test, ['files', name], name, matcher, readSource(path, name));
  });
}

/** An open ask or a surplus answer would otherwise hide these. */
function failuresIn(test: Case, { trace }: CaseRun): string[] {
  const failed = trace.sortedPaths().flatMap(([, visits]) => visits.filter(({ failure }) => failure !== undefined));
  return failed
    .slice(0, SHOWN_STEPS)
    .map(({ agentId, failure }) => test.at([], `${agentId} failed: ${failure?.message}`));
}

function compareText(
  test: Case,
  path: YamlPath,
  what: string,
  matcher: Matcher | undefined,
  text: string = '',
): string[] {
  const difference = describeMismatch(matcher, text);
  return difference ? [test.at(['expect', ...path], `${what} ${difference}`)] : [];
}

function describeMismatch({ equals, contains = [], matches }: Matcher = {}, given: string = ''): string | undefined {
  const text = normalize(given);
  if (equals !== undefined && normalize(equals) !== text) {
    const wanted = normalize(equals);
    let same = 0;
    while (wanted[same] === text[same]) same += 1;
    const from = same < SHOWN_LENGTH / 2 ? 0 : same - 40;
    const show = (whole: string): string => quote(`${from > 0 ? '…' : ''}${whole.slice(from)}`);
    return `differs.\n  expected: ${show(wanted)}\n  got:      ${show(text)}`;
  }
  const lacking = contains.find((part) => !text.includes(normalize(part)));
  if (lacking !== undefined) return `does not contain ${quote(lacking)}.\n  got: ${quote(text)}`;
  if (matches === undefined || new RegExp(matches).test(text)) return undefined;
  return `does not match /${matches}/.\n  got: ${quote(text)}`;
}

/** A YAML block ends in a line break, and Windows scripts print CRLF. Both are ignored, as is the encoding of accents. */
function normalize(text: string): string {
  return text.replaceAll('\r\n', '\n').normalize().trim();
}

function lastSteps(visits: TracedStep[]): string {
  const shown = visits.slice(-SHOWN_STEPS).map(({ label }) => label);
  return [...(visits.length > SHOWN_STEPS ? ['…'] : []), ...shown].join(' -> ') || 'the start';
}

function quote(text: string): string {
  return JSON.stringify(clip(text, SHOWN_LENGTH));
}
