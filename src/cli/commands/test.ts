import { basename, isAbsolute, join } from 'node:path';
import type { Command } from 'commander';
import { caseName, casesFolder, findCases } from '../../authoring/cases/case-file.js';
import { caseFromRun } from '../../authoring/cases/from-run.js';
import { type CaseResult, runCases, type TestReport } from '../../authoring/cases/run-cases.js';
import { RayError } from '../../base/error.js';
import { shortPath, statOf, writeWhole } from '../../base/files.js';
import { findProject } from '../../runner/config/config.js';
import type { Ray } from '../../runner/ray.js';
import { resolverFor } from '../../runner/skills/resolver.js';
import { locate } from '../../steps/paths.js';
import { findPlaces } from '../../store/places.js';
import { builtinAt } from '../../workflow/resolve/builtin.js';
import type { Entry, Resolver } from '../../workflow/scope/scope.js';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { print, printable, printJson, say } from '../output.js';

interface Flags extends StoreFlags {
  case?: string[];
  fromRun?: string;
  force?: boolean;
  json?: boolean;
}

const EXAMPLES: string = `
A case is a file in the workflow's tests/ folder:
  input: Acme Corp
  replies:
    1_START: <ask next="2_REPORT">Approve Acme Corp?</ask>
    2_REPORT: <result>approved</result>
  answers: [approve]
  expect: { path: [1_START, 2_REPORT], result: approved }

Examples:
  ray test vendor-approval
  ray test --from-run vendor-approval-a1b2c3 --case approved`;

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('[workflow]', 'a folder, a zip, a YAML file, skill:NAME or builtin:NAME (default: this folder)')
    .option('--case <case>', 'only this case, by name or path; may be repeated', (name, names: string[] = []) => [
      ...names,
      name,
    ])
    .option('--from-run <run>', 'write a case that replays this run, named by --case, and run it')
    .option('--force', 'let --from-run replace a case')
    .option('--json', 'print one JSON object')
    .addHelpText('after', EXAMPLES)
    .action(test);
}

async function test(workflow: string | undefined, flags: Flags): Promise<void> {
  const [places, project] = [findPlaces(flags.stateDir), findProject(process.cwd())];
  const resolver = resolverFor(places, project);
  const { fromRun, json } = flags;
  const specifier = workflow ?? (fromRun === undefined ? '.' : await withRay(flags, (ray) => workflowOf(ray, fromRun)));
  const entry = await resolver.resolve(specifier, process.cwd());
  const files =
    fromRun === undefined
      ? findCases(entry.scope, flags.case ?? [])
      : [await writeCase(fromRun, entry, resolver, flags)];

  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  const report = await runCases(entry, files, {
    places,
    project,
    signal: stop.signal,
    onCase: json ? undefined : show,
  });
  if (json) printJson(report);
  else summarize(report, flags.case === undefined && fromRun === undefined);
  if (report.failed > 0) process.exitCode = 1;
}

async function workflowOf(ray: Ray, runId: string): Promise<string> {
  const { roots, setup } = await ray.engine.state(runId);
  if (isAbsolute(roots.workflow)) return locate(roots, setup.scope);
  throw new RayError('usage', `${runId} has its own copy of the workflow. Name the one that the case is for.`);
}

async function writeCase(runId: string, entry: Entry, resolver: Resolver, flags: Flags): Promise<string> {
  if (entry.scope.kind === 'zip')
    throw new RayError('usage', "a case cannot be added to a zip. Name the workflow's folder before --from-run.");
  if (builtinAt(entry.scope.location))
    throw new RayError('usage', 'a case cannot be added to a built-in workflow. Copy it with "ray new NAME --from".');
  const [name = runId, ...others] = flags.case ?? [];
  if (others.length > 0 || name !== basename(name) || !/^[^.]/.test(name))
    throw new RayError('usage', 'with --from-run, give --case one plain name, such as approved.');
  const file = join(casesFolder(entry.scope), `${caseName(name)}.yaml`);
  if (statOf(file) && !flags.force)
    throw new RayError('conflict', `${shortPath(file)} exists. Choose a name with --case, or replace it with --force.`);
  writeWhole(file, await withRay(flags, (ray) => caseFromRun(ray.engine, runId, entry, resolver)));
  say(`Wrote ${shortPath(file)}. It holds the run's texts: read it before you share it.`);
  return file;
}

function show({ name, passed, failures }: CaseResult): void {
  const details = failures.map((failure) => `\n${failure.replace(/^/gm, '      ')}`);
  print(printable(`${passed ? 'ok  ' : 'FAIL'}  ${name}${details.join('')}`));
}

/** Coverage is shown only when `whole`, which means that every case was run. */
function summarize({ passed, failed, transitions: { total, untaken } }: TestReport, whole: boolean): void {
  const counts = `\n${passed} passed, ${failed} failed.`;
  const lines = untaken.map(({ file, line, transition }) => `\n  ${file}${line ? `:${line}` : ''}: ${transition}`);
  const coverage = ` Transitions taken: ${total - untaken.length} of ${total}.`;
  print(printable(whole ? `${counts}${coverage}${lines.length > 0 ? ` No case took:${lines.join('')}` : ''}` : counts));
}
