// Finds, before the first step, the faults in the settings by which states say what comes next.
import { join } from 'node:path';
import { shortPath } from '../../base/files.js';
import { FLOW_KEYS } from '../../language/states/setting-lines.js';
import { describeIgnored, ignoredAttributes } from '../../language/tags/check-tag.js';
import type { Problem } from '../../language/tags/tag.js';
import { MANIFEST_FILE } from '../manifest/manifest.js';
import { placeOf, type Scope } from '../scope/scope.js';
import { checkFlowSettings, checkManifestFlow, underStrict } from './flow-checks.js';
import { buildGraph, type StateNode } from './graph.js';

/** Each is `FILE:LINE: message`. The manifest's own warnings are not repeated. */
export interface Preflight {
  errors: string[];
  warnings: string[];
}

const FLOW_LINE: RegExp = new RegExp(`^(?:${FLOW_KEYS.join('|')}):`, 'm');

/** Checks the states that have such a setting, or all in a strict workflow. Throws if the manifest is broken. */
export async function checkBeforeRun(scope: Scope, windows?: boolean): Promise<Preflight> {
  const manifest = scope.manifest();
  const { strict } = manifest;
  const graph = buildGraph(scope, windows);
  const found: Preflight = { errors: [], warnings: [] };
  const report = (place: string, problem: Problem): void => {
    const { severity, message } = strict ? underStrict(problem) : problem;
    found[severity === 'error' ? 'errors' : 'warnings'].push(`${place}: ${message}`);
  };

  for (const message of strict ? manifest.warnings : []) {
    found.errors.push(underStrict({ severity: 'warning', check: 'unknown-field', message }).message);
  }
  const file = shortPath(scope.kind === 'yaml' ? scope.location : join(scope.location, MANIFEST_FILE));
  for (const problem of await checkManifestFlow(graph, manifest)) report(`${file}:${problem.line}`, problem);
  for (const node of graph.nodes.values()) {
    if (!strict && !hasFlow(scope, node)) continue;
    // A tag in a text may be only an example, so the state that it names is left to lint.
    const certain = node.edges.filter(
      ({ setting, numbered }) => setting || numbered || node.transitions === 'declared',
    );
    const problems = [
      ...node.problems,
      ...certain.flatMap(({ problem }) => problem ?? []),
      ...(await checkFlowSettings(graph, node)),
      ...(strict ? unknownAttributes(node) : []),
    ];
    problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    for (const problem of problems) report(placeOf(scope, node.state, problem.line), problem);
  }
  return found;
}

function hasFlow(scope: Scope, { state, kind, settings, problems, bodyLine, lineOf }: StateNode): boolean {
  if (FLOW_KEYS.some((key) => lineOf([key]) !== undefined)) return true;
  if (!settings || problems.length === 0) return false;
  // YAML that cannot be parsed has no keys.
  return (
    kind === 'script' ||
    FLOW_LINE.test(
      scope
        .read(state)
        .split('\n', bodyLine - 1)
        .join('\n'),
    )
  );
}

function unknownAttributes({ tags }: StateNode): Problem[] {
  return tags.flatMap((tag) =>
    ignoredAttributes(tag).map((key): Problem => {
      return { severity: 'error', check: 'ignored-attribute', message: describeIgnored(tag.name, key), line: tag.line };
    }),
  );
}
