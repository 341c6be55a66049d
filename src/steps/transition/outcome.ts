import { hasCode, messageOf, RayError } from '../../base/error.js';
import { fillTemplate } from '../../base/template.js';
import { copyAttributes } from '../../language/tags/allowed.js';
import { describeIgnored, ignoredAttributes } from '../../language/tags/check-tag.js';
import { writeReminder } from '../../language/tags/reminder.js';
import type { Tag, Transition } from '../../language/tags/tag.js';
import type { Choice, Policy } from '../../language/tags/transition.js';
import { writeTag } from '../../language/tags/write-tag.js';
import type { Fork, Move } from '../../machine/move.js';
import type { StepOutcome } from '../../machine/step.js';
import type { Text } from '../../machine/text.js';
import { findNextNumbered, OrderError } from '../../workflow/scope/targets.js';
import { type Step, WINDOWS } from '../context.js';
import { failed } from '../failure.js';
import { variablesOf } from '../variables.js';
import { choose, type Decision, fallsThrough, type Output } from './choose.js';
import { resolveTransition } from './resolve.js';

const MAX_WARNINGS = 10;

/** Turns a state's output into its outcome. */
export async function outcomeFromOutput(
  step: Step,
  output: Output,
  policy: Policy,
  onError?: (error: unknown) => void,
): Promise<StepOutcome> {
  const { request, context, scope, hash } = step;
  const { text, emitted, conversation } = output;
  const record = { ...output.record, hash, output: keepOutput(step, text) };
  const file = scope.describe(request.state);
  let decision: Decision | undefined;
  try {
    decision = choose(step, output, policy);
    const next = await follow(step, decision.choice, output, policy);
    if (next) return { type: 'finished', ...next, conversation, record };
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

  const { choice, mentioned } = decision;
  const problem = choice.kind === 'bad' ? choice.problem : 'the output holds no transition tag.';
  if (request.kind === 'prompt') {
    const reminder = context.blobs.putText(writeReminder(problem, policy.allowed, mentioned !== undefined));
    return { type: 'bad-output', problem, reminder, mentioned, conversation, record };
  }
  const wayOut = choice.kind === 'bad' ? '' : ' Print one, such as <goto>NEXT</goto> or <result>done</result>.';
  return failed({ code: 'bad_output', message: `${file}: ${problem}${wayOut}` }, record);
}

/** Finishes a step from the output that an earlier try kept, if what it pointed to has been mended since. */
export async function retryKept(step: Step, policy: Policy): Promise<StepOutcome | undefined> {
  const { sequel } = step.request;
  if (sequel?.type !== 'kept' || sequel.hash !== step.hash) return undefined;
  const { blobs } = step.context;
  const emitted = sequel.emitted === undefined ? undefined : blobs.getText(sequel.emitted);
  // Running a state again cannot mend the files that follow it, and would repeat its effect.
  let faultOfOrder = false;
  const outcome = await outcomeFromOutput(
    step,
    { text: blobs.getText(sequel.output), emitted, conversation: sequel.conversation },
    policy,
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

async function follow(
  step: Step,
  choice: Choice,
  output: Output,
  policy: Policy,
): Promise<{ move: Move; forks: Fork[] } | undefined> {
  if (choice.kind === 'chosen') {
    const transition = tidy(step, choice.transition);
    // An emitted tag is there to carry someone else's text, which must stay as it is.
    return resolveTransition(step, output.emitted === undefined ? fillInputs(step, transition, policy) : transition);
  }
  if (choice.kind === 'bad' || !fallsThrough(step, policy)) return undefined;
  const text = step.context.blobs.putText(withoutPrints(output.text).replace(/(?<![\r\n])[\r\n]+$/, ''));
  const state = findNextNumbered(step.scope, step.request.state, WINDOWS);
  return { move: state === undefined ? { tag: 'result', text } : { tag: 'goto', state, input: text }, forks: [] };
}

/** Variables count in the `input` of a workflow tag, and in one that comes from the frontmatter. */
function fillInputs(step: Step, { forks, move }: Transition, policy: Policy): Transition {
  const fill = (tag: Tag): Tag => {
    const { input } = tag.attributes;
    if (!input?.includes('{{')) return tag;
    if (!tag.name.endsWith('-workflow') && !policy.allowed?.some((entry) => entry.attributes.input === input))
      return tag;
    return { ...tag, attributes: { ...tag.attributes, input: fillTemplate(input, variablesOf(step)) } };
  };
  return { forks: forks.map(fill), move: fill(move) };
}

/** Drops the attributes that do nothing, with a warning, and the space that a model leaves around its result. */
function tidy({ request, context }: Step, { forks, move }: Transition): Transition {
  const warnings = new Set<string>();
  const strip = (tag: Tag): Tag => {
    const attributes = copyAttributes(tag.attributes);
    for (const key of ignoredAttributes(tag)) {
      delete attributes[key];
      warnings.add(`${request.state}: ${describeIgnored(tag.name, key)}`);
    }
    return { ...tag, attributes, body: request.kind === 'prompt' ? tag.body.trim() : tag.body };
  };
  const transition = { forks: forks.map(strip), move: strip(move) };
  for (const text of [...warnings].slice(0, MAX_WARNINGS)) context.onNote({ kind: 'notice', text });
  return transition;
}

function withoutPrints(text: string): string {
  const [first = '', ...rest] = text.split('<print>');
  const tails = rest.map((part) => {
    const end = part.indexOf('</print>');
    return end < 0 ? `<print>${part}` : part.slice(end + '</print>'.length).replace(/^\r?\n/, '');
  });
  return first + tails.join('');
}
