import { RayError } from '../../base/error.js';
import { shortPath } from '../../base/files.js';
import { libraryFor } from '../../runner/skills/library.js';
import type { LibrarySkill } from '../../skills/format/skill.js';
import type { Places } from '../../store/places.js';
import type { Entry } from '../../workflow/scope/scope.js';
import { caseName, readCase } from './case-file.js';
import { CaseRun } from './case-run.js';
import { compareWithCase } from './compare.js';
import { Coverage, type Untaken } from './coverage.js';
import { makeScratch, removeScratch } from './scratch.js';

export interface CaseResult {
  name: string;
  file: string;
  passed: boolean;
  /** Each begins with the case's file and line. */
  failures: string[];
  /** The states that each agent ran. */
  path: Record<string, string[]>;
}

export interface TestReport {
  passed: number;
  failed: number;
  cases: CaseResult[];
  transitions: { total: number; untaken: Untaken[] };
}

export interface TestOptions {
  places: Places;
  /** The user's project, whose skills a workflow may call. */
  project: string;
  signal?: AbortSignal;
  onCase?(result: CaseResult): void;
}

/** Runs case files one after another. A broken one fails, and the others still run. */
export async function runCases(entry: Entry, files: string[], options: TestOptions): Promise<TestReport> {
  const coverage = new Coverage(entry.scope);
  // A broken manifest is the workflow's fault, and must not pass for the failure that a case expects.
  entry.scope.manifest();
  const skills = libraryFor(options.places, options.project).list();
  const cases: CaseResult[] = [];
  for (const file of files) {
    const { failures, path } = await runCase(entry, file, coverage, { ...options, skills });
    if (options.signal?.aborted) throw new RayError('unavailable', 'interrupted.');
    const result = { name: caseName(file), file: shortPath(file), passed: failures.length === 0, failures, path };
    options.onCase?.(result);
    cases.push(result);
  }
  const passed = cases.filter((each) => each.passed).length;
  const transitions = { total: coverage.total, untaken: coverage.untaken() };
  return { passed, failed: cases.length - passed, cases, transitions };
}

async function runCase(
  entry: Entry,
  file: string,
  coverage: Coverage,
  { places, skills, signal }: TestOptions & { skills: LibrarySkill[] },
): Promise<Pick<CaseResult, 'failures' | 'path'>> {
  const scratch = makeScratch(places, skills);
  try {
    const test = readCase(file);
    const run = new CaseRun(test, scratch, signal);
    const failures = compareWithCase(test, run, await run.run(entry), scratch.project);
    coverage.add(run.trace);
    const paths = run.trace.sortedPaths().map(([agentId, visits]) => [agentId, visits.map(({ label }) => label)]);
    return { failures, path: Object.fromEntries(paths) };
  } catch (error) {
    if (error instanceof RayError) return { failures: error.message.split('\n'), path: {} };
    throw error;
  } finally {
    removeScratch(scratch);
  }
}
