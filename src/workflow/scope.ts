import type { Manifest } from './manifest.js';

/** The states that can name each other. Every method looks at the files as they are now. */
export interface Scope {
  readonly kind: 'directory' | 'zip' | 'yaml' | 'skill';
  /** Reopens this scope: the absolute path of its package, zip or YAML file, a URL, or a `skill:` specifier. */
  readonly location: string;
  /** The base name of the directory (for `states/`, of the package), or the file's stem. */
  readonly name: string;
  /** The absolute path that specifiers in this scope's tags are relative to. */
  readonly base: string;
  /** File names, with extensions, for every platform. */
  states(): string[];
  /** Cheaper than `states()`, so that a step's cost does not grow with the workflow. */
  has(state: string): boolean;
  /** A state, or another file of the scope such as a schema: decoded, with LF line ends. Throws a RayError. */
  read(file: string): string;
  /** How messages name a file of this scope. */
  describe(file: string): string;
  /** A folder on disk with the scope's files, for `RAYMOND_SCOPE_DIR`. */
  directory(): string;
  /** A file that an interpreter can run. The state's own, unless its encoding, line ends or container are in the way. */
  scriptFile(state: string): string;
  /** The defaults, if the scope has no manifest. Throws a RayError if it is broken. */
  manifest(): Manifest;
}

export interface Entry {
  scope: Scope;
  /** A file name, with its extension. */
  state: string;
}

/** Turns specifiers into scopes. It is passed in, so that `skill:NAME` needs no import of the skill library. */
export interface Resolver {
  /** `base` is the calling scope's, or the working directory. Throws a RayError. */
  resolve(specifier: string, base: string): Promise<Entry>;
  open(location: string): Promise<Scope>;
}
