import type { Note } from '../machine/events.js';
import type { StepRequest } from '../machine/step.js';
import type { Blobs } from '../machine/text.js';
import type { Environment, Supervisor } from '../process/supervisor.js';
import type { Library } from '../skills/library/library.js';
import type { RoutineSettings } from '../skills/routines/settings.js';
import type { ServicePools } from '../skills/services/pools.js';
import type { Resolver, Scope } from '../workflow/scope/scope.js';
import type { Secrets } from './secrets/secrets.js';

/** What the steps of one run share on the machine that executes them. */
export interface StepServices {
  blobs: Blobs;
  resolver: Resolver;
  supervisor: Supervisor;
  /** What steps inherit, as `inheritedEnvironment` leaves it. */
  env: Environment;
  /** What a manifest's `${VAR}` is filled from. It may also name what steps do not inherit. */
  manifestEnv: Environment;
  secrets: Secrets;
  /** A private folder for files that last no longer than a step. Made when first asked for. */
  scratch(): string;
  /** Loaded when first asked for. */
  skills(): Promise<RunSkills>;
  /** Stops the tool services. Call it before letting the run go, however it stopped. Never rejects. */
  close(): Promise<void>;
  /** Gives a state's output in place of running it, for a workflow's own tests. */
  standIn?(request: StepRequest): string | undefined;
}

export interface RunSkills {
  library: Library;
  /** How much of their text one step may send. */
  maxPromptBytes: number;
  services(): Promise<ServicePools>;
  routines(): Promise<RoutineSettings>;
}

export interface StepContext extends StepServices {
  signal: AbortSignal;
  onNote(note: Note): void;
  /** The raw output of the agent CLI or script. */
  transcribe?(text: string): void;
}

/** A step with its state read and its places found. */
export interface Step {
  request: StepRequest;
  context: StepContext;
  scope: Scope;
  source: string;
  hash: string;
  cwd: string;
  taskFolder: string;
  input?: string;
}

export const WINDOWS: boolean = process.platform === 'win32';
export const DEFAULT_TIMEOUT_S = 600;
