import type { Environment } from '../process/supervisor.js';
import { expandEnvironment } from '../workflow/environment.js';
import type { Step } from './context.js';

/** What `run.sh` reads. Without them a step can call another package. */
const ENTRY_VARIABLES: string[] = ['INPUT', 'RUN_ID', 'ASK_ID', 'BUDGET', 'WORKFLOW'];
const STEP_VARIABLE: RegExp =
  /^RAYMOND_(WORKFLOW_ID|AGENT_ID|TASK_FOLDER|INPUT|INPUT_FILE|ASK_ID|SCOPE_DIR|BIN|STEP_ID|EMIT_FILE|VARIABLES)$/;

/** ray's own environment, without what belongs to its caller or to an outer run. */
export function inheritedEnvironment(env: Environment): Environment {
  const cleared = new Set([...ENTRY_VARIABLES, ...(env.RAYMOND_VARIABLES?.split(' ') ?? [])]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !cleared.has(name) && !STEP_VARIABLE.test(name)));
}

/** What both scripts and agent CLIs get. */
export function stepEnvironment({ request, context, cwd, taskFolder }: Step): Environment {
  return {
    ...context.env,
    ...expandEnvironment(request.setup.environment, context.env).values,
    ...request.setup.givenEnvironment,
    PWD: cwd,
    RAYMOND_WORKFLOW_ID: request.runId,
    RAYMOND_AGENT_ID: request.agentId,
    RAYMOND_TASK_FOLDER: taskFolder,
    RAYMOND_STEP_ID: request.stepId,
  };
}
