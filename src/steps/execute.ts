import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, RayError } from '../base/error.js';
import { MAX_TEXT_BYTES } from '../base/limits.js';
import type { StepOutcome, StepRequest } from '../machine/step.js';
import type { Blobs, Text } from '../machine/text.js';
import { askFolder, restoreChanged, stageFiles } from './ask/files.js';
import type { Step, StepContext } from './context.js';
import { checkEnvironment } from './environment.js';
import { failed } from './failure.js';
import { runStep } from './kinds.js';
import { hashOf, locate, makeTaskFolder, taskFolderOf } from './paths.js';
import { withSecretsMasked } from './secrets/boundary.js';

/** Executes one state. Never rejects: whatever goes wrong is the outcome. */
export function executeStep(request: StepRequest, context: StepContext): Promise<StepOutcome> {
  for (const name of request.setup.secrets ?? []) context.secrets.declare(name);
  return withSecretsMasked(context, (masked) => execute(request, masked));
}

async function execute(request: StepRequest, context: StepContext): Promise<StepOutcome> {
  try {
    const step = await prepare(request, context);
    checkEnvironment(step);
    return await runStep(step);
  } catch (error) {
    if (context.signal.aborted && error === context.signal.reason) return { type: 'interrupted', record: {} };
    if (error instanceof RayError) return failed({ code: error.code, message: error.message });
    return failed({ code: 'step_failed', message: `${request.state}: ${messageOf(error)}` });
  }
}

async function prepare(request: StepRequest, given: StepContext): Promise<Step> {
  const rewrite = await rewriterFor(request);
  const context = {
    ...given,
    blobs: { ...given.blobs, getText: (text: Text): string => rewrite(given.blobs.getText(text)) },
  };
  const scope = await context.resolver.open(locate(request.roots, request.scope));
  const source = scope.read(request.state);
  const cwd = rewrite(resolve(request.roots.project, request.cwd));
  if (!existsSync(cwd)) {
    throw new RayError('not_found', `${request.state}: its directory ${cwd} is gone. Restore it, then resume.`);
  }
  const taskFolder = taskFolderOf(request.runId, request, request.task);
  makeTaskFolder(taskFolder, request.roots.project);
  await stageAnswerFiles(request, context, taskFolder);
  const isAnswer = request.ask !== undefined;
  // A playbook's prompt is not its author's, so an unset {{input}} must not show in it.
  const input = inputOf(request, isAnswer ? given.blobs : context.blobs) ?? (scope.kind === 'skill' ? '' : undefined);
  return { request, context, scope, source, hash: hashOf(source), cwd, taskFolder, input };
}

/** A rewound run may still hold paths into the task folders of the run that it came from, which must stay as they are. */
async function rewriterFor({ ancestors, setup, runId }: StepRequest): Promise<(text: string) => string> {
  if (!ancestors) return (text: string): string => text;
  return (await import('./rewound-paths.js')).pathRewriter(setup.taskFolderPattern, ancestors, runId);
}

/** A state starts on the files that were reviewed and attached, whatever was put in their place since. */
async function stageAnswerFiles({ ask, sequel }: StepRequest, context: StepContext, taskFolder: string): Promise<void> {
  if (!ask) return;
  const folder = askFolder(taskFolder, ask.id);
  // After the first turn, a change is the state's own work.
  for (const path of sequel ? [] : await restoreChanged(folder, ask.files, context.blobs)) {
    const text = `${path} was not the file that the answer came with. That one is back, with the other beside it as .changed.`;
    context.onNote({ kind: 'notice', text });
  }
  stageFiles(folder, ask.files, context.blobs);
}

function inputOf({ state, input, joined }: StepRequest, blobs: Blobs): string | undefined {
  if (!joined) return input === undefined ? undefined : blobs.getText(input);
  const items: string[] = [];
  // Counted as JSON, which may take six bytes for one: the brackets, the commas and each item.
  let bytes = 1;
  for (const { agentId, result } of joined) {
    const item = JSON.stringify({ agent_id: agentId, result: blobs.getText(result) });
    bytes += Buffer.byteLength(item) + 1;
    if (bytes > MAX_TEXT_BYTES) {
      const wayOut =
        'Have the workers write to their task folders and return the paths, then rewind the run to the fork.';
      throw new RayError('limit', `${state}: the joined results pass the limit of 16 MiB for an input. ${wayOut}`);
    }
    items.push(item);
  }
  return `[${items.join(',')}]`;
}
