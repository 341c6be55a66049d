import { hasCode, messageOf, RayError } from '../language/error.js';
import { mentionsTag } from '../language/parse-tags.js';
import { writeReminder } from '../language/reminder.js';
import { numberOf } from '../language/state-names.js';
import type { Tag, Transition } from '../language/tag.js';
import { fillTemplate } from '../language/template.js';
import { type Choice, chooseFromTags, chooseTransition, type Policy } from '../language/transition.js';
import type { Checkpoint } from '../machine/agent.js';
import type { Fork, Move } from '../machine/move.js';
import type { StepFault, StepOutcome, StepRecord } from '../machine/step.js';
import type { Text } from '../machine/text.js';
import { findNextNumbered } from '../workflow/targets.js';
import { type Step, WINDOWS } from './context.js';
import { failed } from './failure.js';
import { checkForkCount, resolveTransition } from './resolve.js';
import { variablesOf } from './variables.js';

export interface Output {
  text: string;
  /** Every message of a model's turn that has text, in order. */
  messages?: string[];
  /** The tags that `ray emit` wrote, one JSON object a line. */
  emitted?: string;
  conversation?: Checkpoint;
  record?: StepRecord;
}

/** Turns a state's output into its outcome. */
export async function conclude(step: Step, output: Output, policy: Policy): Promise<StepOutcome> {
  const { request, context, scope, hash } = step;
  const { text, emitted, conversation } = output;
  const record = { ...output.record, hash, output: keepOutput(step, text) };
  const file = scope.describe(request.state);
  let choice: Choice;
  try {
    choice = choose(output, policy);
    const next = await follow(step, choice, output, policy);
    if (next) return { type: 'finished', ...next, conversation, record };
  } catch (error) {
    const full = hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG');
    const cause = messageOf(error) + (full ? '. Free some space, then resume.' : '');
    const fault = { code: error instanceof RayError ? error.code : 'step_failed', message: `${file}: ${cause}` };
    const saved = emitted === undefined ? undefined : keepOutput(step, emitted);
    if (record.output === undefined || (emitted !== undefined && saved === undefined)) return failed(fault, record);
    return {
      ...failed(fault, record),
      kept: { type: 'kept', output: record.output, emitted: saved, hash, conversation },
    };
  }

  const problem = choice.kind === 'bad' ? choice.problem : 'the output holds no transition tag.';
  if (request.kind === 'prompt') {
    const reminder = context.blobs.putText(writeReminder(problem, policy.allowed));
    return { type: 'bad-output', problem, reminder, conversation, record };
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
  const outcome = await conclude(
    step,
    { text: blobs.getText(sequel.output), emitted, conversation: sequel.conversation },
    policy,
  );
  const stands = outcome.type === 'finished' || (outcome.type === 'failed' && isFaultOfOrder(step, outcome.fault));
  return stands ? outcome : undefined;
}

/** Running a state again cannot mend the files that follow it, and would repeat its effect. */
function isFaultOfOrder({ scope, request }: Step, { message }: StepFault): boolean {
  try {
    findNextNumbered(scope, request.state, WINDOWS);
    return false;
  } catch (error) {
    return message.endsWith(messageOf(error));
  }
}

/** The history's copy of an output. A disk too full for it must not undo a step that has had its effect and its cost. */
export function keepOutput({ context }: Step, text: string): Text | undefined {
  try {
    return context.blobs.putText(text);
  } catch {
    return undefined;
  }
}

function choose({ text, emitted }: Output, policy: Policy): Choice {
  if (emitted !== undefined) return chooseFromTags(readEmitted(emitted), policy);
  // Parsed, 16 MiB of forks take half a gigabyte. Inside a result or an ask they would be mere text.
  if (!policy.forceImplicit && !/<\/(result|ask)>/.test(text)) checkForkCount(countForks(text));
  return chooseTransition(text, policy);
}

function countForks(text: string): number {
  let count = 0;
  for (const _ of text.matchAll(/<\/fork(-workflow)?>/g)) count += 1;
  return count;
}

function readEmitted(lines: string): Tag[] {
  return lines.split('\n').flatMap((line): Tag[] => (line ? [JSON.parse(line)] : []));
}

async function follow(
  step: Step,
  choice: Choice,
  output: Output,
  policy: Policy,
): Promise<{ move: Move; forks: Fork[] } | undefined> {
  if (choice.kind === 'chosen') {
    // An emitted tag is there to carry someone else's text, which must stay as it is.
    return resolveTransition(
      step,
      output.emitted === undefined ? fillInputs(step, choice.transition, policy) : choice.transition,
    );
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

function fallsThrough({ request, source }: Step, policy: Policy): boolean {
  if (numberOf(request.state) === undefined || policy.allowed || mentionsTag(source)) return false;
  return request.kind === 'prompt' || !(source.includes('RAYMOND_BIN') && /\bemit\b/.test(source));
}

function withoutPrints(text: string): string {
  const [first = '', ...rest] = text.split('<print>');
  const tails = rest.map((part) => {
    const end = part.indexOf('</print>');
    return end < 0 ? `<print>${part}` : part.slice(end + '</print>'.length).replace(/^\r?\n/, '');
  });
  return first + tails.join('');
}
