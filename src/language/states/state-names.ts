// The rules for the file names of states: extensions, platforms, numbers and the entry state.
type Found = { kind: 'found'; state: string };
type Ambiguous = { kind: 'ambiguous'; states: string[] };

export type Resolution = Found | Ambiguous | { kind: 'missing' } | { kind: 'other-platform'; state: string };

const EXTENSION: RegExp = /\.(?:md|sh|ps1|bat|mjs)$/;
/** The extension of a program, or the end of a name that has none. */
const PROGRAM: RegExp =
  /\.(?:py|rb|pl|php|lua|c?js|[cm]?ts|[jt]sx|(?:ba|[zkc]|fi)sh|cmd|exe|go|rs|c|cc|cpp|cs|java|jar|kts?|scala|groovy|swift|dart|r|jl|exs?|hs|clj|tcl|awk|nu|zig|vbs)$|$(?<=^[^.]*)/i;
const RESERVED: Set<string> = new Set(['skill.md', 'readme.md', 'agent.md', 'agents.md', 'run.sh', 'run.bat']);

/** The name without a state's extension. Any other dot is part of the name. */
export function stemOf(file: string): string {
  return file.replace(EXTENSION, '');
}

export function stateKind(file: string): 'prompt' | 'script' | undefined {
  if (!EXTENSION.test(file)) return undefined;
  return file.endsWith('.md') ? 'prompt' : 'script';
}

/** Hidden files are left out, since editors and macOS put them beside the real ones. */
export function isStateFile(file: string): boolean {
  return EXTENSION.test(file) && isBareName(file) && !file.startsWith('.') && !RESERVED.has(file.toLowerCase());
}

/** The state that a file would be, but for the case of its extension or the `.txt` that an editor added. */
export function meantState(file: string): string | undefined {
  const state = file.replace(/\.(?:txt|rtf)$/i, '').replace(/\.\w+$/, (extension) => extension.toLowerCase());
  return state !== file && isStateFile(state) ? state : undefined;
}

/** For a numbered program in a language that ray does not run, the script state that could start it. */
export function wrapperFor(file: string): string | undefined {
  const state = file.replace(PROGRAM, '.sh');
  return state !== file && numberOf(file) !== undefined ? state : undefined;
}

/** Why a name cannot be a state's, if it is that of a file which a package keeps for another use. */
export function whyReserved(file: string): string | undefined {
  if (!RESERVED.has(file.toLowerCase())) return undefined;
  return `${file} is never a state, since packages keep their documents and launchers under such names`;
}

export function isBareName(target: string): boolean {
  return !/[/\\]/.test(target) && !target.includes('\0');
}

export function runsOn(file: string, windows: boolean): boolean {
  return windows ? !file.endsWith('.sh') : !/\.(?:ps1|bat)$/.test(file);
}

/** Whether two targets can name one state: a name without an extension matches any. */
export function sameTarget(one: string, other: string): boolean {
  const [a, b] = [one.normalize(), other.normalize()];
  return a === b || a === stemOf(b) || stemOf(a) === b;
}

/** The files that a target can mean on a platform, best first. */
function candidatesFor(target: string, windows: boolean): string[] {
  const extensions = windows ? ['.md', '.ps1', '.bat', '.mjs'] : ['.md', '.sh', '.mjs'];
  const files = stateKind(target) ? [target] : extensions.map((extension) => target + extension);
  return files.filter((file) => isStateFile(file) && runsOn(file, windows));
}

export function resolveTarget(target: string, has: (file: string) => boolean, windows: boolean): Resolution {
  const [first, second] = candidatesFor(target, windows).filter((file) => has(file));
  if (first === undefined) {
    const state = candidatesFor(target, !windows).find((file) => has(file));
    return state === undefined ? { kind: 'missing' } : { kind: 'other-platform', state };
  }
  const rival = first.endsWith('.md') && second !== undefined && !second.endsWith('.mjs');
  return rival ? { kind: 'ambiguous', states: [first, second] } : { kind: 'found', state: first };
}

export function numberOf(file: string): number | undefined {
  const digits = /^\d+(?=_)/.exec(file);
  return digits ? Number(digits[0]) : undefined;
}

/** The state with the next higher number. One that exists only for the other platform is found, never skipped. */
export function nextNumbered(state: string, states: string[], windows: boolean): Found | Ambiguous | { kind: 'last' } {
  const files = lowestAbove(numberOf(state) ?? Number.POSITIVE_INFINITY, states);
  return singleState(files, windows) ?? singleState(files, !windows) ?? { kind: 'last' };
}

export function isStart(file: string): boolean {
  return stemOf(file) === '1_START' || stemOf(file) === 'START';
}

/** `1_START` or `START`, else the lowest-numbered state. */
export function defaultEntry(states: string[], windows: boolean): Found | Ambiguous | { kind: 'missing' } {
  const named = states.filter(isStart);
  // A start that exists only for the other platform must not let the run begin at its second state.
  return singleState(named.length > 0 ? named : lowestAbove(-1, states), windows) ?? { kind: 'missing' };
}

function lowestAbove(floor: number, states: string[]): string[] {
  let lowest = Number.POSITIVE_INFINITY;
  let files: string[] = [];
  for (const file of states) {
    const number = numberOf(file);
    if (number === undefined || number <= floor || number > lowest || !isStateFile(file)) continue;
    if (number < lowest) [lowest, files] = [number, []];
    files.push(file);
  }
  return files;
}

/** The one state that these files stand for on a platform. */
function singleState(files: string[], windows: boolean): Found | Ambiguous | undefined {
  const present = new Set(files);
  const states = [...new Set(files.map(stemOf))].sort().flatMap((stem) => {
    const resolution = resolveTarget(stem, (file) => present.has(file), windows);
    if (resolution.kind === 'ambiguous') return resolution.states;
    return resolution.kind === 'found' ? [resolution.state] : [];
  });
  if (states.length > 1) return { kind: 'ambiguous', states };
  return states[0] === undefined ? undefined : { kind: 'found', state: states[0] };
}
