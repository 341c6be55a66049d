// What `{{name}}` stands for in a prompt or a question.
import { RayError } from '../../base/error.js';
import { fillTemplate } from '../../base/template.js';
import { asText, fieldAt } from '../../language/asks/branches.js';
import type { Step } from '../context.js';
import { readValue } from './values.js';

/** In a strict workflow these stand for nothing where they have no value, and are no mistake. */
const OPTIONAL: string[] = ['input', 'ask_id', 'full_reply', 'answered_by', 'comment'];

/** `mask` is applied to all that is data. A name with no value stays as written, or in a strict workflow is an error. */
export function fillVariables(step: Step, template: string, mask: (text: string) => string = String): string {
  const get = (name: string): string | undefined => {
    const own = ownVariable(step, name);
    const text = own ?? dataVariable(step, name);
    if (text !== undefined) return own ?? mask(text);
    if (!step.strict || !/^[A-Za-z_][\w.-]*$/.test(name)) return undefined;
    if (OPTIONAL.includes(name)) return '';
    const wayOut = 'Save it in an earlier state, or give it a default under inputs.';
    throw new RayError('invalid', `${step.scope.describe(step.request.state)}: {{${name}}} has no value. ${wayOut}`);
  };
  return fillTemplate(template, { get });
}

/** All that the model said in the state before, where the input is only its last message or a tag's text. */
export function fullReplyOf({ request, context }: Pick<Step, 'request' | 'context'>): string {
  return (request.lastReplies ?? []).map((reply) => context.blobs.getText(reply)).join('\n\n');
}

function ownVariable({ request, taskFolder }: Step, name: string): string | undefined {
  if (name === 'workflow_id') return request.runId;
  if (name === 'agent_id') return request.agentId;
  if (name === 'task_folder') return taskFolder;
  return name === 'ask_id' ? request.ask?.id : undefined;
}

/** A fork attribute cannot hide the input, but does hide the names below it, which are newer than fork attributes. */
function dataVariable(step: Step, name: string): string | undefined {
  const { request, context, input } = step;
  if (name === 'input' && input !== undefined) return input;
  const attribute = request.variables.find(([each]) => each === name);
  if (attribute) return context.blobs.getText(attribute[1]);
  if (name === 'visit') return String(request.visit ?? 1);
  if (name === 'full_reply') return request.lastReplies && fullReplyOf(step);
  if (name === 'base_commit') return request.workspace?.checkpoint.base;
  if (name === 'base_branch') return request.workspace && (request.setup.workspace?.branch ?? '');
  if (name === 'answered_by') return request.ask?.by;
  if (name === 'comment') return request.ask && context.blobs.getText(request.ask.comment ?? '');
  const [prefix, first, ...path] = name.split('.');
  const value = prefix === 'vars' ? request.values?.find(([each]) => each === first)?.[1] : undefined;
  return value && asText(fieldAt(readValue(value, context.blobs), path));
}
