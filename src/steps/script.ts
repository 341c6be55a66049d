import { existsSync, readFileSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_TEXT_BYTES } from '../language/limits.js';
import { createPrintReader } from '../language/prints.js';
import type { StepFault, StepOutcome } from '../machine/step.js';
import type { Ending } from '../process/supervisor.js';
import { conclude, type Output, retryKept } from './conclude.js';
import { DEFAULT_TIMEOUT_S, type Step } from './context.js';
import { failed } from './failure.js';
import { type ScriptFiles, scriptLaunch } from './script-launch.js';

const NO_POLICY = { forceImplicit: false } as const;
const TOO_LARGE: string =
  'its output passed the limit of 16 MiB. Write the bulk to a file in the task folder, and pass on its path.';

export async function runScript(step: Step): Promise<StepOutcome> {
  const kept = await retryKept(step, NO_POLICY);
  if (kept) return kept;
  const text = step.context.standIn?.(step.request);
  if (text !== undefined) return conclude(step, { text }, NO_POLICY);

  const stem = join(step.context.scratch(), step.request.stepId);
  const files: ScriptFiles = { input: `${stem}.input`, emit: `${stem}.emit` };
  try {
    const result = await launch(step, files);
    return 'type' in result ? result : await conclude(step, result, NO_POLICY);
  } finally {
    for (const file of [files.input, files.emit]) if (existsSync(file)) unlinkSync(file);
  }
}

async function launch(step: Step, files: ScriptFiles): Promise<Output | StepOutcome> {
  const { request, context, scope, hash } = step;
  const timeoutS = scope.scriptTimeout(request.state) ?? request.settings.timeoutS ?? DEFAULT_TIMEOUT_S;
  const readPrints = createPrintReader((text) => context.onNote({ kind: 'print', text }));
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  let text = '';
  let bytes = 0;
  if (context.signal.aborted) abort();
  context.signal.addEventListener('abort', abort);
  const ending = await context.supervisor.run({
    ...scriptLaunch(step, files),
    idleMs: timeoutS * 1000,
    signal: stop.signal,
    onStdout(chunk: string): void {
      bytes += Buffer.byteLength(chunk);
      if (bytes > MAX_TEXT_BYTES) abort();
      else {
        text += chunk;
        readPrints(chunk);
      }
    },
    onStderr: context.transcribe,
  });
  context.signal.removeEventListener('abort', abort);

  const emitted = statSync(files.emit, { throwIfNoEntry: false });
  const file = scope.describe(request.state);
  // JSON may take six bytes for one.
  if (bytes > MAX_TEXT_BYTES || (emitted?.size ?? 0) > 6 * MAX_TEXT_BYTES) {
    return failed({ code: 'limit', message: `${file}: ${TOO_LARGE}` }, { hash });
  }
  if (ending.how === 'aborted') return { type: 'interrupted', record: {} };
  const fault = faultOf(ending, timeoutS);
  if (!fault) return { text, emitted: emitted && readFileSync(files.emit, 'utf8') };
  const tail = ending.stderrTail.trim() && `\nThe end of its stderr:\n${ending.stderrTail.trimEnd()}`;
  return failed(
    { ...fault, message: `${file}: ${fault.message}${tail}` },
    { hash, output: context.blobs.putText(text) },
  );
}

function faultOf(ending: Exclude<Ending, { how: 'aborted' }>, timeoutS: number): StepFault | undefined {
  switch (ending.how) {
    case 'exited':
      return ending.code === 0
        ? undefined
        : { code: 'script_failed', message: `the script exited with code ${ending.code}.` };
    case 'signalled':
      return { code: 'script_failed', message: `the script was ended by ${ending.signal}.` };
    case 'idle': {
      const wayOut = 'Print progress, or raise --timeout (0 for none).';
      return { code: 'timeout', message: `the script timed out: no output for ${timeoutS} s. ${wayOut}` };
    }
    case 'not-started':
      return { code: 'script_failed', message: `the script could not be started: ${ending.message}` };
  }
}
