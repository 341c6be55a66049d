import type { SettingsSource } from '../../language/yaml/settings-source.js';
import type { Manifest } from '../manifest/manifest.js';

/**
 * A set of states that can name each other: a folder, a zip, a YAML file or a skill.
 * Every method looks at the files as they are now.
 */
export interface Scope {
  readonly kind: 'directory' | 'zip' | 'yaml' | 'skill';
  /** Reopens this scope: the absolute path of its package, zip or YAML file, a URL, or a `skill:` specifier. */
  readonly location: string;
  /** The base name of the directory (for `states/`, of the package), or the file's stem. */
  readonly name: string;
  /** What specifiers in this scope's tags are relative to: an absolute path, which may lead into a zip, or a URL. */
  readonly base: string;
  /** Where it is on disk: the folder that holds the manifest (unpacked, for a zip), or the YAML file. */
  readonly path: string;
  /** File names, with extensions, for every platform, sorted. The same array for as long as nothing changed. */
  states(): string[];
  /** Files of a folder that were meant as states, such as `2_GATE.SH`. */
  misnamed?(): Misnamed[];
  /** Cheaper than `states()`, so that a step's cost does not grow with the workflow. */
  has(state: string): boolean;
  /** A state, or another file of the scope such as a schema: decoded, with LF line ends. Throws a RayError. */
  read(file: string): string;
  /** How messages name a file of this scope. */
  describe(file: string): string;
  /** Where a person finds a line of `read(file)`. For a YAML scope that is a line of the YAML file. */
  position(file: string, line?: number): { file: string; line?: number };
  /** A folder on disk with the scope's files, for `RAYMOND_SCOPE_DIR`. */
  directory(): string;
  /** A file that an interpreter can run. The state's own, unless its encoding, line ends or container are in the way. */
  scriptFile(state: string): string;
  /** The settings that a YAML scope has beside a script's text, if any. Their lines count on from the end of that text. */
  scriptSettings?(state: string): SettingsSource | undefined;
  /** The defaults, if the scope has no manifest. Throws a RayError if it is broken. */
  manifest(): Manifest;
}

export interface Misnamed {
  file: string;
  /** The name that it should have. */
  state: string;
}

export interface Entry {
  scope: Scope;
  /** A file name, with its extension. */
  state: string;
}

export interface SkillProblem {
  /** The setting that leads to it. */
  key: 'skills' | 'agent';
  severity: 'error' | 'warning';
  check: string;
  message: string;
}

/**
 * Turns specifiers (a path, a URL or `skill:NAME`) into scopes.
 * It is passed in, so that `skill:NAME` needs no import of the skill library.
 */
export interface Resolver {
  /** `base` is the calling scope's, or the working directory. Throws a RayError. */
  resolve(specifier: string, base: string, options?: { offline?: boolean }): Promise<Entry>;
  /** As `resolve`, but a scope without an entry is no error. `target` is the state that was named, unchecked. */
  locate(specifier: string, base: string): Promise<{ scope: Scope; target?: string }>;
  /** Cheap for a scope that was opened before. Call it before each step, to see a zip or a layout that changed. */
  open(location: string): Promise<Scope>;
  /** Whether a prompt with these skills, or this agent spec, can run a skill's script, which needs approval. */
  canRunSkillScript?(scope: Scope, skills: string[] | 'auto', agent?: string): boolean | Promise<boolean>;
  /** What is wrong with these skills, or with this agent spec and its skills. */
  skillProblems?(scope: Scope, skills?: string[] | 'auto', agent?: string): Promise<SkillProblem[]>;
}

/** How a message begins: `2_REVIEW.md:4`. */
export function placeOf(scope: Scope, file: string, line?: number): string {
  const position = scope.position(file, line);
  return position.line === undefined ? position.file : `${position.file}:${position.line}`;
}
