// The types shared by the files that start a tool service.
import { dirname } from 'node:path';
import type { Ending, Environment, Launch, Supervisor } from '../../process/supervisor.js';
import type { Skill } from '../format/skill.js';
import type { Secrets } from './secrets.js';

/** Where, and within what limits, a run's services are started. */
export interface ServiceOptions {
  supervisor: Supervisor;
  env: Environment;
  scratch(): string;
  startMs: number;
  callMs: number;
  /** By default the first of `docker` and `podman` that is on the PATH. */
  engine?: string;
}

export interface ServiceDefinition {
  skill: Skill;
  secrets: Secrets;
  options: ServiceOptions;
}

/** One copy of a service, which may not be listening yet. */
export interface Launched {
  url: string;
  /** Missing for a service that ray did not start. */
  ended?: Promise<Ending>;
  /** Removes what only the start needed. */
  started?(): void;
  stop(): Promise<void>;
}

export type Program = Pick<Launch, 'command' | 'args' | 'shell' | 'env'>;
export type Start = (program: Program) => Launched;

export function folderOf({ folder, file = '.' }: Skill): string {
  return folder ?? dirname(file);
}
