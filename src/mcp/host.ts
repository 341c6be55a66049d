import type { Actor } from '../machine/ask.js';
import type { Config } from '../runner/config/config.js';
import type { Engine, ResumeRequest, RunHandle } from '../runner/engine/engine.js';
import type { Discovery } from '../workflow/resolve/discover.js';

export type Workflow = Discovery['workflows'][number];

/** A run that a call waits for. Without `stopped`, the call watches for as long as any process drives it. */
export type Watched = Pick<RunHandle, 'runId' | 'verdict'> & Partial<RunHandle>;

/** What the tools need from the process that serves them: `ray mcp`, or the daemon. Each drives runs in its own way. */
export interface Host {
  engine: Engine;
  stateDir: string;
  config: Config;
  workflows(): Promise<Workflow[]>;
  start(workflow: Workflow, input: string | undefined): Promise<RunHandle>;
  resume(runId: string, request: ResumeRequest): Promise<Watched>;
  cancel(runId: string, actor: Actor): Promise<void>;
}

export function modelMayAnswer({ config }: Host): boolean {
  return config.mcp?.model_answers ?? true;
}
