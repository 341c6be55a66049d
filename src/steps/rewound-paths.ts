import { posix } from 'node:path';
import { escapeRegExp } from '../base/escape-regexp.js';
import type { Setup } from '../machine/setup.js';
import { WORKTREES_PATTERN } from '../workspace/names.js';

/** For all the folders that a run has of its own: its task folders and its worktrees. */
export function rewriterOf(setup: Setup, earlierIds: string[], runId: string): (text: string) => string {
  const patterns = [setup.taskFolderPattern, ...(setup.workspace ? [WORKTREES_PATTERN] : [])];
  const rewriters = patterns.map((pattern) => pathRewriter(pattern, earlierIds, runId));
  return (text: string): string => rewriters.reduce((result, rewrite) => rewrite(result), text);
}

/** Turns the paths of earlier runs' task folders, absolute or relative, into those of the run rewound from them. */
function pathRewriter(pattern: string, earlierIds: string[], runId: string): (text: string) => string {
  if (!pattern.includes('{{workflow_id}}')) return (text: string): string => text;
  const ids = `(?:${earlierIds.map(escapeRegExp).join('|')})`;
  const written = posix.normalize(pattern.replaceAll('\\', '/')).replace(/^(?:\.\.\/)+|\/$/g, '');
  const parts = written
    .split('{{workflow_id}}')
    .map((part) =>
      escapeRegExp(part)
        .replaceAll('/', '[\\\\/]{1,2}')
        .replaceAll(escapeRegExp('{{agent_id}}'), '[\\p{L}\\p{N}_-]{1,60}'),
    );
  const path = new RegExp(`(${parts.join(`)${ids}(`)})`, 'gu');
  return (text: string): string =>
    text.replace(path, (_, ...groups: string[]) => groups.slice(0, parts.length).join(runId));
}
