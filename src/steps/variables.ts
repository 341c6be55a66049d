import type { Step } from './context.js';

/** What `{{name}}` stands for in this step. A fork attribute cannot hide one of ray's own. */
export function variablesOf({ request, context, taskFolder, input }: Step): Map<string, string> {
  const variables = new Map(request.variables.map(([name, value]) => [name, context.blobs.getText(value)]));
  variables.set('workflow_id', request.runId).set('agent_id', request.agentId).set('task_folder', taskFolder);
  if (input !== undefined) variables.set('input', input);
  if (request.ask) variables.set('ask_id', request.ask.id);
  return variables;
}
