// Finds the state that a target names, the entry state, and the next state by number.
import { join } from 'node:path';
import { RayError } from '../../base/error.js';
import { isFile, shortPath } from '../../base/files.js';
import { withoutComments } from '../../language/states/comments.js';
import {
  defaultEntry,
  isBareName,
  isStart,
  nextNumbered,
  numberOf,
  resolveTarget,
  runsOn,
  sameTarget,
  stateKind,
  whyReserved,
  wrapperFor,
} from '../../language/states/state-names.js';
import { didYouMean } from '../../language/states/suggest.js';
import type { Misnamed, Scope } from './scope.js';

type Next = ReturnType<typeof nextNumbered>;

/** A fault in the files that follow a numbered state, and not in that state. */
export class OrderError extends RayError {}

/** Keyed by the array of `scope.states()`, which is replaced when a file comes or goes. One table for each platform. */
const successors: WeakMap<string[], Map<number, Next>[]> = new WeakMap();

/** The file that a target names. The error is `not_found` if there is none, and `conflict` if there are two. */
export function findState(scope: Scope, target: string, windows: boolean): string {
  const has = (file: string): boolean => scope.has(file);
  const asWritten = resolveTarget(target, has, windows);
  // A Mac keeps the accents of a file's name apart from their letters, and they stay so in its zips.
  const resolution = asWritten.kind === 'missing' ? resolveTarget(target.normalize('NFD'), has, windows) : asWritten;
  if (resolution.kind === 'found') return resolution.state;
  if (resolution.kind === 'ambiguous') {
    const both = resolution.states.join(' or ');
    throw new RayError(
      'conflict',
      `${target} could mean ${both} in ${scope.name}. Write the extension, or remove one.`,
    );
  }
  throw new RayError('not_found', `no state named ${target} in ${scope.name}.${hint()}`);

  function hint(): string {
    if (resolution.kind === 'other-platform') {
      return ` ${resolution.state} does not run ${windows ? 'on' : 'outside'} Windows; add a script that does.`;
    }
    if (!isBareName(target)) return ' A target is a bare file name; a workflow tag reaches another folder.';
    const misnamed = scope.misnamed?.().find(({ state }) => sameTarget(state, target));
    if (misnamed)
      return wrapperFor(misnamed.file)
        ? ` Add ${misnamed.state} to start ${misnamed.file}.`
        : ` Rename ${misnamed.file} to ${misnamed.state}.`;
    const files = stateKind(target) ? [target] : ['.md', '.sh', '.bat'].map((extension) => target + extension);
    const reserved = files.find((file) => whyReserved(file) && scope.misnamed && isFile(join(scope.directory(), file)));
    if (reserved) return ` ${whyReserved(reserved)}. Rename it.`;
    return didYouMean(target, runnable(scope, windows));
  }
}

/** The default entry. The error is `not_found` if there is none, and `conflict` if there are several. */
export function findEntry(scope: Scope, windows: boolean): string {
  const entry = defaultEntry(scope.states(), windows);
  if (entry.kind === 'missing' || (entry.kind === 'found' && !isStart(entry.state))) {
    const first = entry.kind === 'found' ? numberOf(entry.state) : undefined;
    refuseToSkip(scope, (state) => isStart(state) || isBetween(state, -1, first));
  }
  if (entry.kind === 'found') return entry.state;
  const where = shortPath(scope.location);
  if (entry.kind === 'ambiguous') {
    throw new RayError('conflict', `${where}: ${entry.states.join(' and ')} could each be the entry state. Keep one.`);
  }
  const foreign = defaultEntry(scope.states(), !windows);
  const advice =
    foreign.kind === 'found'
      ? `${foreign.state} does not run on this platform; add a script that does.`
      : `Add one named 1_START or START, or name a state, as in ${where}/${runnable(scope, windows)[0] ?? 'STATE'}.`;
  throw new RayError('not_found', `${where}: no entry state. ${advice}`);
}

/** The state with the next higher number. Undefined after the last one, and for a state with no number. */
export function findNextNumbered(scope: Scope, state: string, windows: boolean): string | undefined {
  try {
    return findSuccessor(scope, state, windows);
  } catch (error) {
    throw error instanceof RayError ? new OrderError(error.code, error.message) : error;
  }
}

function findSuccessor(scope: Scope, state: string, windows: boolean): string | undefined {
  const number = numberOf(state);
  if (number === undefined) return undefined;
  const states = scope.states();
  const tables = successors.get(states) ?? [];
  successors.set(states, tables);
  const table = tables[Number(windows)] ?? successorTable(states, windows);
  tables[Number(windows)] = table;
  const next = table.get(number) ?? nextNumbered(state, states, windows);
  const following = next.kind === 'found' ? numberOf(next.state) : undefined;
  if (next.kind !== 'ambiguous') refuseToSkip(scope, (other) => isBetween(other, number, following));
  if (next.kind === 'last') return undefined;
  // A state that only the other platform can run is an error. Skipping it could skip a review or an approval.
  if (next.kind === 'found') return runsOn(next.state, windows) ? next.state : findState(scope, next.state, windows);
  const rivals = next.states.join(' and ');
  throw new RayError('conflict', `${rivals} in ${scope.name} share the number after ${state}. Renumber one.`);
}

/** Throws if a misnamed state would be next in order, because skipping it could skip a review or an approval. */
function refuseToSkip(scope: Scope, isDue: (state: string) => boolean): void {
  const due = scope.misnamed?.().find((each) => isDue(each.state) && !isHelper(scope, each));
  if (!due) return;
  const wayOut = `${wrapperFor(due.file) ? `Add ${due.state} to start it` : `Rename it to ${due.state}`}, or move it away.`;
  throw new RayError(
    'not_found',
    `${scope.describe(due.file)} would run next, but its extension is not a state's. ${wayOut}`,
  );
}

/** Whether a script state starts this program, in which case it is not being skipped. */
function isHelper(scope: Scope, { file }: Misnamed): boolean {
  if (!wrapperFor(file)) return false;
  const scripts = scope.states().filter((state) => stateKind(state) === 'script');
  return scripts.some((state) => withoutComments(state, scope.read(state)).includes(file));
}

function isBetween(state: string, low: number, high: number = Number.POSITIVE_INFINITY): boolean {
  const number = numberOf(state);
  return number !== undefined && number > low && number < high;
}

function successorTable(states: string[], windows: boolean): Map<number, Next> {
  const groups = new Map<number, string[]>();
  for (const state of states) {
    const number = numberOf(state);
    if (number === undefined) continue;
    if (!groups.get(number)?.push(state)) groups.set(number, [state]);
  }
  const sorted = [...groups].sort(([a], [b]) => a - b);
  return new Map(
    sorted.map(([number, [state = '']], index) => [number, nextNumbered(state, sorted[index + 1]?.[1] ?? [], windows)]),
  );
}

function runnable(scope: Scope, windows: boolean): string[] {
  return scope.states().filter((state) => runsOn(state, windows));
}
