// Reads a step's state, and finds its places and its input.
import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { RayError } from '../base/error.js';
import { MAX_TEXT_BYTES } from '../base/limits.js';
import { actionOf } from '../language/states/flow.js';
import type { StepRequest } from '../machine/step.js';
import type { Blobs, Text } from '../machine/text.js';
import { placeOf, type Scope } from '../workflow/scope/scope.js';
import { readSettings } from '../workflow/scope/settings.js';
import { askFolder, restoreChanged, stageFiles } from './ask/files.js';
import type { Step, StepContext } from './context.js';
import { hashOf, locate, makeTaskFolder, taskFolderOf } from './paths.js';

export async function prepare(request: StepRequest, given: StepContext): Promise<Step> {
  const rewrite = await rewriterFor(request);
  const context = {
    ...given,
    blobs: { ...given.blobs, getText: (text: Text): string => rewrite(given.blobs.getText(text)) },
  };
  const scope = await context.resolver.open(locate(request.roots, request.scope));
  const source = scope.read(request.state);
  const stored = rewrite(resolve(request.roots.project, request.cwd));
  const cwd = context.workspace?.toWorktree(stored) ?? stored;
  // Git keeps no empty folder, so a worktree may lack one that the checkout has.
  if (cwd !== stored && existsSync(stored)) mkdirSync(cwd, { recursive: true });
  if (!existsSync(cwd)) {
    throw new RayError('not_found', `${request.state}: its directory ${cwd} is gone. Restore it, then resume.`);
  }
  const taskFolder = taskFolderOf(request.runId, request, request.task);
  makeTaskFolder(taskFolder, request.roots.project);
  await stageAnswerFiles(request, context, taskFolder);
  const isAnswer = request.ask !== undefined;
  // A playbook's prompt is not its author's, so an unset {{input}} must not show in it.
  const input = inputOf(request, isAnswer ? given.blobs : context.blobs) ?? (scope.kind === 'skill' ? '' : undefined);
  const state = await readState(request, context, scope, source);
  // The machine goes by what the state was when its workflow was entered, and it may have been edited since.
  const callsModel = request.state.endsWith('.md') && !actionOf(state.settings) && request.sequel?.type !== 'action';
  const kind = callsModel ? 'prompt' : 'script';
  return {
    request: { ...request, kind },
    context,
    scope,
    source,
    ...state,
    hash: hashOf(source),
    cwd,
    taskFolder,
    input,
  };
}

async function readState(
  request: StepRequest,
  context: StepContext,
  scope: Scope,
  source: string,
): Promise<Pick<Step, 'settings' | 'body' | 'strict'>> {
  const { settings, body, problems } = await readSettings(scope, request.state, source);
  const { strict = false } = scope.manifest();
  for (const { severity, line, message } of problems) {
    const text = `${placeOf(scope, request.state, line)}: ${message}`;
    if (severity === 'error' || strict) throw new RayError('invalid', text);
    if (!request.sequel) context.onNote({ kind: 'notice', text });
  }
  return { settings, body, strict };
}

/** A rewound run may still hold paths into the task folders of the run that it came from, which must stay as they are. */
async function rewriterFor({ ancestors, setup, runId }: StepRequest): Promise<(text: string) => string> {
  if (!ancestors) return (text: string): string => text;
  return (await import('./rewound-paths.js')).rewriterOf(setup, ancestors, runId);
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
