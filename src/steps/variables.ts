import type { Step } from './context.js';

/** What `{{name}}` stands for in this step, with `mask` applied to all that is data. A fork attribute cannot hide one of ray's own. */
export function variablesOf(
  { request, context, taskFolder, input }: Step,
  mask: (text: string) => string = String,
): Map<string, string> {
  const variables = new Map(request.variables.map(([name, value]) => [name, mask(context.blobs.getText(value))]));
  variables.set('workflow_id', request.runId).set('agent_id', request.agentId).set('task_folder', taskFolder);
  if (input !== undefined) variables.set('input', mask(input));
  if (request.ask) variables.set('ask_id', request.ask.id);
  // Newer than fork attributes, so one of the same name keeps its value.
  if (request.lastReplies && !variables.has('full_reply'))
    variables.set('full_reply', mask(fullReplyOf({ request, context })));
  return variables;
}

/** All that the model said in the state before, where the input is only its last message or a tag's text. */
export function fullReplyOf({ request, context }: Pick<Step, 'request' | 'context'>): string {
  return (request.lastReplies ?? []).map((reply) => context.blobs.getText(reply)).join('\n\n');
}
