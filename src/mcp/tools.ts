import * as z from 'zod';
import { answerTool, cancelTool, resumeTool, statusTool } from './run-tools.js';
import { type McpRuntime, modelMayAnswer, type Workflow } from './runtime.js';
import { defineTool, type Tool } from './tool.js';
import { toolName } from './tool-name.js';
import { waitAndReport } from './wait-and-report.js';

export async function listTools(runtime: McpRuntime): Promise<Tool[]> {
  return [...(await runtime.workflows()).map(workflowTool), ...runTools(runtime)];
}

/** Only a workflow's tool needs a look at the disk. */
export async function findTool(runtime: McpRuntime, name: string): Promise<Tool | undefined> {
  if (name.startsWith('ray_')) return runTools(runtime).find((tool) => tool.name === name);
  const workflow = (await runtime.workflows()).find(({ description }) => toolName(description.id) === name);
  return workflow && workflowTool(workflow);
}

function runTools(runtime: McpRuntime): Tool[] {
  return [statusTool, ...(modelMayAnswer(runtime) ? [answerTool] : []), resumeTool, cancelTool];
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
    async (call, args) => waitAndReport(call, await call.runtime.start(workflow, args.input), 0),
  );
}
