import { existsSync, readFileSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_TEXT_BYTES } from '../../base/limits.js';
import { createPrintReader } from '../../language/tags/prints.js';
import type { StepFault, StepOutcome } from '../../machine/step.js';
import type { Ending, Environment } from '../../process/supervisor.js';
import { DEFAULT_TIMEOUT_S, type Step, type StepContext } from '../context.js';
import { failed } from '../failure.js';
import type { Output } from '../transition/choose.js';
import { keepOutput, outcomeFromOutput, retryKept } from '../transition/outcome.js';
import { isOnlyData } from '../transition/read-output.js';
import { type ScriptFiles, scriptLaunch } from './launch.js';
import { Spool } from './spool.js';

/** More prints than this in one chunk are a flood, and a write for each would hold up the whole run. */
const MAX_SEPARATE_PRINTS = 100;
const TOO_LARGE: string =
  'its output passed the limit of 16 MiB. Write the bulk to a file in the task folder, and pass on its path.';

export async function runScript(step: Step): Promise<StepOutcome> {
  const kept = await retryKept(step);
  if (kept) return kept;
  const given = step.context.standIn?.(step.request, step.cwd);
  if (given && 'failure' in given) return failed({ code: 'script_failed', message: given.failure });
  if (given) return outcomeFromOutput(step, given);

  const stem = join(step.context.scratch(), step.request.stepId);
  const files: ScriptFiles = {
    input: `${stem}.input`,
    emit: `${stem}.emit`,
    output: `${stem}.output`,
    reply: `${stem}.reply`,
  };
  try {
    const usesValues = step.request.values?.length || step.source.includes('RAYMOND_VARS_FILE');
    const result = usesValues
      ? await (await import('../values/script-values.js')).withValuesInEnvironment(step, (env) =>
          launch(step, files, env),
        )
      : await launch(step, files, {});
    return 'type' in result ? result : await outcomeFromOutput(step, result);
  } finally {
    for (const file of Object.values(files)) if (existsSync(file)) unlinkSync(file);
  }
}

async function launch(step: Step, files: ScriptFiles, values: Environment): Promise<Output | StepOutcome> {
  const { request, context, scope, hash } = step;
  const timeoutS = step.settings.timeoutS ?? request.settings.timeoutS ?? DEFAULT_TIMEOUT_S;
  const showPrints = isOnlyData(step) ? undefined : printsTo(context);
  const showStderrPrints = printsTo(context);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const output = new Spool(files.output);
  let bytes = 0;
  let stderrBytes = 0;
  if (context.signal.aborted) abort();
  context.signal.addEventListener('abort', abort);
  const ending = await context.supervisor.run({
    ...scriptLaunch(step, files, values),
    idleMs: timeoutS * 1000,
    signal: stop.signal,
    onStdout(chunk: string): void {
      bytes += Buffer.byteLength(chunk);
      if (bytes > MAX_TEXT_BYTES) abort();
      else {
        output.add(chunk);
        showPrints?.(chunk);
      }
    },
    onStderr(chunk: string): void {
      context.transcribe?.(chunk);
      // A print that is never closed would be held in memory without end.
      stderrBytes += Buffer.byteLength(chunk);
      if (stderrBytes <= MAX_TEXT_BYTES) showStderrPrints(chunk);
    },
  });
  context.signal.removeEventListener('abort', abort);

  const emitted = statSync(files.emit, { throwIfNoEntry: false });
  const file = scope.describe(request.state);
  // JSON may take six bytes for one.
  if (bytes > MAX_TEXT_BYTES || (emitted?.size ?? 0) > 6 * MAX_TEXT_BYTES) {
    return failed({ code: 'limit', message: `${file}: ${TOO_LARGE}` }, { hash });
  }
  if (ending.how === 'aborted') return { type: 'interrupted', record: {} };
  const text = output.read();
  const fault = faultOf(ending, timeoutS);
  if (!fault) return { text, emitted: emitted && readFileSync(files.emit, 'utf8') };
  const tail = ending.stderrTail.trim() && `\nThe end of its stderr:\n${ending.stderrTail.trimEnd()}`;
  return failed({ ...fault, message: `${file}: ${fault.message}${tail}` }, { hash, output: keepOutput(step, text) });
}

function printsTo({ onNote }: StepContext): (chunk: string) => void {
  const prints: string[] = [];
  const read = createPrintReader((text) => prints.push(text));
  return (chunk: string): void => {
    read(chunk);
    const texts = prints.splice(0);
    for (const text of texts.length > MAX_SEPARATE_PRINTS ? [texts.join('\n')] : texts) onNote({ kind: 'print', text });
  };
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
      const wayOut = "Print progress, or raise the run's timeout (0 for none).";
      return { code: 'timeout', message: `the script timed out: no output for ${timeoutS} s. ${wayOut}` };
    }
    case 'not-started':
      return { code: 'script_failed', message: `the script could not be started: ${ending.message}` };
  }
}
