import * as z from 'zod';
import { type Host, modelMayAnswer, type Workflow } from './host.js';
import { answerTool, cancelTool, resumeTool, statusTool } from './run-tools.js';
import { defineTool, type Tool } from './tool.js';
import { toolName } from './tool-name.js';
import { waitAndReport } from './wait-and-report.js';

export async function listTools(host: Host): Promise<Tool[]> {
  return [...(await host.workflows()).map(workflowTool), ...runTools(host)];
}

/** Only a workflow's tool needs a look at the disk. */
export async function findTool(host: Host, name: string): Promise<Tool | undefined> {
  if (name.startsWith('ray_')) return runTools(host).find((tool) => tool.name === name);
  const workflow = (await host.workflows()).find(({ description }) => toolName(description.id) === name);
  return workflow && workflowTool(workflow);
}

function runTools(host: Host): Tool[] {
  return [statusTool, ...(modelMayAnswer(host) ? [answerTool] : []), resumeTool, cancelTool];
}

/** It takes no budget: what a run may spend is not the calling model's to decide. */
function workflowTool(workflow: Workflow): Tool {
  const { id, name, description, input, requires_human_input: asks } = workflow.description;
  const text = z.string().describe([input.label, input.description].filter(Boolean).join(': ') || 'The input.');
  const shape: { input?: z.ZodType<string | undefined> } =
    input.mode === 'none'
      ? {}
      : { input: input.mode === 'required' ? text.min(1, 'must not be empty') : text.optional() };
  const sentences = [description || `Runs the workflow ${name}.`, ...(asks ? ['It may stop to ask a person.'] : [])];
  return defineTool(
    { name: toolName(id), title: name, description: sentences.join(' ') },
    shape as Required<typeof shape>,
    async (call, args) => waitAndReport(call, await call.host.start(workflow, args.input), 0),
  );
}
