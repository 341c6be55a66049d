// The checks of settings that need more than the state's own text. Lint and the check before a run share them.
import { join } from 'node:path';
import { messageOf } from '../../base/error.js';
import { readSource } from '../../base/files.js';
import type { CompiledSchema } from '../../language/asks/answer-schema.js';
import { numberOf } from '../../language/states/state-names.js';
import { didYouMean } from '../../language/states/suggest.js';
import { forkVariables } from '../../language/tags/check-tag.js';
import type { Problem } from '../../language/tags/tag.js';
import { parseYaml, type YamlPath } from '../../language/yaml/yaml.js';
import { MANIFEST_FILE, type Manifest } from '../manifest/manifest.js';
import type { Scope } from '../scope/scope.js';
import type { Graph, StateNode } from './graph.js';
import { isDynamic, manifestIfSound } from './state-reading.js';

const BUILT_IN: string[] = 'input workflow_id agent_id task_folder ask_id full_reply visit answered_by comment'.split(
  ' ',
);

/** A run may get its workspace from a flag or a caller, so these count whatever the manifest says. */
const OF_WORKSPACE: string[] = ['base_commit', 'base_branch'];

/** The variables of each workflow. `anyValue` is for one that computes the name of a value. */
const variables: WeakMap<Graph, { names: Set<string>; anyValue: boolean }> = new WeakMap();

/** In a strict workflow, what would be ignored is an error. */
export function underStrict<T extends { severity: string; check: string; message: string }>(finding: T): T {
  if (finding.check !== 'unknown-field' && finding.check !== 'ignored-attribute') return finding;
  return { ...finding, severity: 'error', message: finding.message.replace(/(?: and|, so it) is ignored\./, '.') };
}

export async function checkFlowSettings(graph: Graph, node: StateNode): Promise<Problem[]> {
  const { state, settings, lineOf } = node;
  if (!settings) return [];
  const { scope } = graph;
  const problems: Problem[] = [];
  const circle = circleOfLimits(graph, state);
  if (circle) {
    const cause =
      circle.length === 0
        ? 'names its own state'
        : `leads back to its own state through ${circle.join(', ')}, for ever once each is at its limit`;
    problems.push(error('conflicting-settings', `on_limit ${cause}. Name another.`, lineOf(['on_limit'])));
  }

  const { outputSchema, next, branches, ask } = settings;
  if (outputSchema && !next && !branches && numberOf(state) === undefined && !node.opaque) {
    const message = 'output_schema leaves no room for a tag, so the state has no way on. Add next.';
    problems.push(error('conflicting-settings', message, lineOf(['output_schema'])));
  }
  const outputFault = outputSchema && (await schemaFault(scope, outputSchema));
  if (outputFault) problems.push(error('invalid-schema', outputFault, lineOf(['output_schema'])));
  const askFault = ask?.schema && !isDynamic(ask.schema) && (await schemaFault(scope, ask.schema.trim()));
  if (askFault) problems.push(error('invalid-ask-schema', askFault, lineOf(['ask', 'schema'])));

  for (const { name, line } of node.ignoredTags) {
    const wayOut = node.kind === 'script' ? 'Use ray emit, or next.' : 'Remove it, or choose with next.';
    const message = `<${name}> does nothing, since this state's output is never searched for tags. ${wayOut}`;
    problems.push({ severity: 'warning', check: 'ignored-tag', message, line });
  }
  const strict = node.kind === 'prompt' && manifestIfSound(scope)?.strict;
  return strict ? problems.concat(unknownVariables(graph, node)) : problems;
}

/** The other states on the way, if `on_limit` alone leads from this state back to it. */
function circleOfLimits({ nodes }: Graph, start: string): string[] | undefined {
  const after = (state: string): string | undefined =>
    nodes.get(state)?.edges.find(({ setting }) => setting === 'on_limit')?.to;
  const passed = new Set<string>();
  for (let state = after(start); state !== undefined && !passed.has(state); state = after(state)) {
    if (state === start) return [...passed];
    passed.add(state);
  }
  return undefined;
}

/** The faults in `on_error` and `inputs`. Lines are those of the manifest's file. */
export async function checkManifestFlow({ scope, onError }: Graph, { inputs }: Manifest): Promise<Problem[]> {
  const lineOf = (path: YamlPath): number | undefined => {
    const file = scope.kind === 'yaml' ? scope.path : join(scope.path, MANIFEST_FILE);
    return parseYaml(readSource(file, file)).lineOf(path);
  };
  const problems: Problem[] = onError?.problem ? [{ ...onError.problem, line: lineOf(['on_error']) }] : [];
  for (const [name, schema] of Object.entries(inputs ?? {})) {
    const compiled = await compile(JSON.stringify(schema));
    if (!compiled.ok) {
      const message = `the input ${name} has no valid JSON Schema: ${compiled.problem}`;
      problems.push(error('invalid-schema', message, lineOf(['inputs', name])));
    } else if (Object.hasOwn(schema, 'default')) {
      const fault = compiled.check(JSON.stringify(schema.default))?.replace('The answer', `the default of ${name}`);
      if (fault) problems.push(error('invalid-schema', fault, lineOf(['inputs', name, 'default'])));
    }
  }
  return problems;
}

/** What is wrong with a schema, given as a file of the scope or as itself. */
export async function schemaFault(scope: Scope, schema: string | object): Promise<string | undefined> {
  const isFile = typeof schema === 'string';
  try {
    const compiled = await compile(isFile ? scope.read(schema) : JSON.stringify(schema));
    return compiled.ok
      ? undefined
      : `${isFile ? schema : 'output_schema'} is no valid JSON Schema: ${compiled.problem}`;
  } catch (cause) {
    return messageOf(cause);
  }
}

async function compile(source: string): Promise<CompiledSchema> {
  return (await import('../../language/asks/answer-schema.js')).compileSchema(source);
}

function unknownVariables(graph: Graph, { body, bodyLine, settings, lineOf }: StateNode): Problem[] {
  const { names, anyValue } = variablesOf(graph);
  const merge = settings?.merge;
  const texts: [text: string, line: number | undefined][] = merge
    ? [[typeof merge === 'string' ? merge : merge.branch, lineOf(['merge'])]]
    : body.split('\n').map((text, index) => [text, bodyLine + index]);
  return texts.flatMap(([text, line]) =>
    // Other text in double braces, such as `{{"a": 1}}` or `{{ github.sha }}`, was not meant as a variable.
    [...text.matchAll(/\{\{([A-Za-z_][\w.-]*)\}\}/g)].flatMap(([, written = '']) => {
      const isValue = written.startsWith('vars.');
      const name = isValue ? written.split('.', 2).join('.') : written;
      if (names.has(name) || (isValue && anyValue)) return [];
      const wayOut = isValue ? ' Add it to inputs, or keep it with save_as.' : ' Mend or remove it.';
      const hint = names.has(`vars.${name}`) ? ` Did you mean vars.${name}?` : didYouMean(name, [...names]);
      return error('unknown-variable', `nothing sets {{${name}}}.${hint || wayOut}`, line);
    }),
  );
}

function variablesOf(graph: Graph): { names: Set<string>; anyValue: boolean } {
  const known = variables.get(graph);
  if (known) return known;
  const nodes = [...graph.nodes.values()];
  const values = [...Object.keys(manifestIfSound(graph.scope)?.inputs ?? {}), ...nodes.flatMap(({ sets }) => sets)];
  const attributes = nodes.flatMap(({ tags }) => tags.flatMap((tag) => Object.keys(forkVariables(tag))));
  const names = new Set([...BUILT_IN, ...OF_WORKSPACE, ...attributes, ...values.map((name) => `vars.${name}`)]);
  const found = { names, anyValue: values.some(isDynamic) };
  variables.set(graph, found);
  return found;
}

function error(check: string, message: string, line?: number): Problem {
  return { severity: 'error', check, message, line };
}
