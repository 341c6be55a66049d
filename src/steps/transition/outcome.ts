import { hasCode, messageOf, RayError } from '../../base/error.js';
import { MAX_VALUES } from '../../base/limits.js';
import { writeTag } from '../../language/tags/write-tag.js';
import type { StepOutcome } from '../../machine/step.js';
import { type Text, withValues } from '../../machine/text.js';
import { OrderError } from '../../workflow/scope/targets.js';
import type { Step } from '../context.js';
import { failed } from '../failure.js';
import { storeValue } from '../values/values.js';
import { choose, type Decision, type Output } from './choose.js';
import {
  fillInputs,
  followsSettings,
  type Reading,
  type Rejection,
  readDeclared,
  readEmitted,
  readTags,
} from './read-output.js';
import { resolveTransition } from './resolve.js';

/** Turns a state's output into its outcome. */
export async function outcomeFromOutput(
  step: Step,
  output: Output,
  onError?: (error: unknown) => void,
): Promise<StepOutcome> {
  const { request, context, scope, hash } = step;
  const { text, emitted, conversation } = output;
  const record = { ...output.record, hash, output: keepOutput(step, text) };
  const file = scope.describe(request.state);
  let decision: Decision | undefined;
  let reading: Reading | Rejection;
  try {
    const { tags, values } = readEmitted(emitted);
    if (!followsSettings(step, tags)) decision = choose(step, output, tags);
    reading = decision ? readTags(step, decision, output, tags.length > 0) : await readDeclared(step, text, tags);
    if ('transition' in reading) {
      const { saveAs } = step.settings;
      if (saveAs) values.set(saveAs, reading.value());
      const saved =
        values.size > 0 ? [...values].map(([name, value]) => storeValue(name, value, context.blobs)) : undefined;
      const all = withValues(request.values, saved);
      if ((all?.length ?? 0) > MAX_VALUES)
        throw new RayError('limit', `it passes the limit of ${MAX_VALUES} values. Save them as one JSON value.`);
      const after = { ...step, request: { ...request, values: all } };
      const next = await resolveTransition(
        after,
        reading.isTemplate ? fillInputs(after, reading.transition) : reading.transition,
      );
      return { type: 'finished', ...next, saved, conversation, record };
    }
  } catch (error) {
    onError?.(error);
    const full = hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG');
    const cause = messageOf(error) + (full ? '. Free some space, then resume.' : '');
    const fault = { code: error instanceof RayError ? error.code : 'step_failed', message: `${file}: ${cause}` };
    const saved = emitted === undefined ? undefined : keepOutput(step, emitted);
    // A tag from an earlier message, or one that was confirmed, would not be found in this text again.
    const tags =
      output.messages?.[1] !== undefined || request.sequel?.type === 'reminder' ? decision?.meant : undefined;
    const said = tags?.length ? keepOutput(step, tags.map(writeTag).join('\n')) : record.output;
    if (said === undefined || (emitted !== undefined && saved === undefined)) return failed(fault, record);
    return {
      ...failed(fault, record),
      kept: { type: 'kept', output: said, emitted: saved, hash, conversation },
    };
  }

  const { problem, reminder, advice, mentioned } = reading;
  if (request.kind === 'prompt') {
    return {
      type: 'bad-output',
      problem,
      advice,
      reminder: context.blobs.putText(reminder),
      mentioned,
      conversation,
      record,
    };
  }
  return failed({ code: 'bad_output', message: `${file}: ${problem}${advice ? ` ${advice}` : ''}` }, record);
}

/** Finishes a step from the output that an earlier try kept, if what it pointed to has been mended since. */
export async function retryKept(step: Step): Promise<StepOutcome | undefined> {
  const { sequel } = step.request;
  if (sequel?.type !== 'kept' || sequel.hash !== step.hash) return undefined;
  const { blobs } = step.context;
  const emitted = sequel.emitted === undefined ? undefined : blobs.getText(sequel.emitted);
  // Running a state again cannot mend the files that follow it, and would repeat its effect.
  let faultOfOrder = false;
  const outcome = await outcomeFromOutput(
    step,
    { text: blobs.getText(sequel.output), emitted, conversation: sequel.conversation },
    (error) => {
      faultOfOrder = error instanceof OrderError;
    },
  );
  return outcome.type === 'finished' || faultOfOrder ? outcome : undefined;
}

/** The history's copy of an output. A disk too full for it must not undo a step that has had its effect and its cost. */
export function keepOutput({ context }: Step, text: string): Text | undefined {
  try {
    return context.blobs.putText(text);
  } catch {
    return undefined;
  }
}
