// Gives a new worktree its ignored files, and runs its set-up command.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RayError } from '../../base/error.js';
import type { StepRequest } from '../../machine/step.js';
import type { WorkspaceSetup } from '../../machine/workspace.js';
import { describeEnding } from '../../process/supervisor.js';
import { ignoredFiles } from '../../workspace/plan.js';
import { DEFAULT_TIMEOUT_S, type StepContext, type StepWorkspace } from '../context.js';
import { stepEnvironment } from '../environment.js';
import { makeTaskFolder, taskFolderOf } from '../paths.js';

export async function setUpWorktree(
  request: StepRequest,
  context: StepContext,
  { toWorktree }: StepWorkspace,
  { copy = [], setup }: WorkspaceSetup,
): Promise<void> {
  const { roots, settings } = request;
  const start = resolve(roots.project, request.setup.cwd);
  const cwd = toWorktree(start);
  // A folder with no tracked file is in no checkout.
  mkdirSync(cwd, { recursive: true });
  for (const name of copy.length > 0 && existsSync(start) ? await ignoredFiles(start, copy) : []) {
    cpSync(join(start, name), join(cwd, name), { recursive: true, verbatimSymlinks: true });
  }
  if (!setup) return;
  const taskFolder = taskFolderOf(request.runId, request, request.task);
  makeTaskFolder(taskFolder, roots.project);
  const transcribe = (text: string): void => context.transcribe?.(text);
  const ending = await context.supervisor.run({
    ...{
      command: setup,
      args: [],
      shell: true,
      cwd,
      signal: context.signal,
      onStdout: transcribe,
      onStderr: transcribe,
    },
    env: stepEnvironment({ request, context, cwd, taskFolder }),
    idleMs: (settings.timeoutS ?? DEFAULT_TIMEOUT_S) * 1000,
  });
  context.signal.throwIfAborted();
  if (ending.how === 'exited' && ending.code === 0) return;
  const cause = `the workspace's setup, ${JSON.stringify(setup)}, ${describeEnding(ending, 'timed out')} in ${cwd}.`;
  const lines = [cause, ending.stderrTail.trimEnd(), 'Mend that, and a resume runs it again.'];
  throw new RayError('unavailable', lines.filter(Boolean).join('\n'));
}
