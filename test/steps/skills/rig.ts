import { useAgentClis } from '../../support/agent-clis.js';
import { inOrder, type Reply, startModelServer } from '../../support/model-server.js';
import { type Exit, type Files, Sandbox } from '../../support/sandbox.js';

/** A project whose agent CLIs talk to a model that gives these replies. */
export async function rig(files: Files, ...replies: Reply[]) {
  const sandbox = new Sandbox(files);
  const model = await startModelServer(inOrder(...replies));
  useAgentClis(sandbox, model);
  return { sandbox, model };
}

export function skill(name: string, header: string, body = '', files: Files = {}): Files {
  const all = { 'SKILL.md': `---\n${header}\n---\n${body}`, ...files };
  return Object.fromEntries(Object.entries(all).map(([file, text]) => [`.raymond/skills/${name}/${file}`, text]));
}

export function state(header: string, body = 'Do the task.'): string {
  return `---\n${header}\n---\n${body}`;
}

export function call(tool: string, input: unknown = {}): Reply {
  return { tool: `mcp__ray__${tool}`, input };
}

export function answer(sandbox: Sandbox, { json }: Exit, text: string): Promise<Exit> {
  return sandbox.ray(['--resume', json.run_id, '--ask-id', json.asking.ask_id, '--input', text]);
}

export function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** A manifest whose agent replies with the prompt that it was given. */
export const ECHO = 'backend: {name: command, options: {command: [cat]}}\n';
