import { hash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { RayError, systemReason } from '../base/error.js';
import { fillTemplate } from '../base/template.js';
import type { Roots, Setup } from '../machine/setup.js';
import { builtinAt } from '../workflow/resolve/builtin.js';

export const DEFAULT_TASK_FOLDER = '.raymond/tasks/{{workflow_id}}/{{agent_id}}';

/** Ids grow with each generation of forks, and a file name holds 255 bytes. */
const MAX_NAME = 60;

/** A path as a run stores it: relative to a root, with `/` on every platform. */
export function relativeTo(root: string, path: string): string {
  return relative(root, path).split(sep).join('/') || '.';
}

/** How a run refers to a scope. A local one starts with `./`, so that no folder can pass for a URL or a skill. */
export function referTo(roots: Roots, location: string): string {
  if (!isAbsolute(location)) return location;
  const path = relativeTo(roots.workflow, location);
  return builtinAt(location) ?? (isAbsolute(path) ? path : `./${path}`);
}

export function locate(roots: Roots, scope: string): string {
  return scope.startsWith('./') ? resolve(roots.workflow, scope) : scope;
}

export function taskFolderOf(runId: string, { roots, setup }: { roots: Roots; setup: Setup }, task: string): string {
  const name = task.length <= MAX_NAME ? task : `${task.slice(0, MAX_NAME - 13)}-${hashOf(task).slice(0, 12)}`;
  const variables = new Map(Object.entries({ workflow_id: runId, agent_id: name }));
  return resolve(roots.project, fillTemplate(setup.taskFolderPattern, variables));
}

export function makeTaskFolder(folder: string, project: string): void {
  if (existsSync(folder)) return;
  const tasks = join(project, '.raymond', 'tasks');
  const ignore = join(tasks, '.gitignore');
  try {
    mkdirSync(folder, { recursive: true });
    // An agent that runs `git add -A` should not commit its working files.
    if (folder.startsWith(tasks + sep) && !existsSync(ignore)) writeFileSync(ignore, '*\n');
  } catch (cause) {
    const wayOut =
      'Make that place writable and resume, or set task_folder_pattern in the config to a folder that is, and start again.';
    throw new RayError('unavailable', `cannot make the task folder ${folder}: ${systemReason(cause)}. ${wayOut}`, {
      cause,
    });
  }
}

export function hashOf(content: string | Uint8Array): string {
  return hash('sha256', content);
}
