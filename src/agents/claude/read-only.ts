import { realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { CliTurn } from '../cli/agent-cli.js';

/** The permission rules for `readOnlyFolders`. `--add-dir` would allow edits too, and so does lying inside `cwd`. */
export async function readOnlyRules(turn: CliTurn): Promise<{ readable: string[]; denied: string[] }> {
  const readOnly = await withRealPaths(turn.readOnlyFolders ?? []);
  const writable = await withRealPaths([turn.cwd, ...turn.folders]);
  // A denial beats every permission, so it must not cover a folder that the agent is to work in.
  const closed = readOnly.filter((path) => !writable.some((inner) => join(inner, sep).startsWith(join(path, sep))));
  return { readable: readOnly.map((path) => rule('Read', path)), denied: closed.map((path) => rule('Edit', path)) };
}

/** A file behind a link is readable only if both of its paths are. */
async function withRealPaths(folders: string[]): Promise<string[]> {
  const real = await Promise.all(folders.map((folder) => realpath(folder).catch(() => folder)));
  return [...new Set([...folders, ...real])];
}

/** A rule for `Edit` holds for every tool that changes a file. */
function rule(tool: 'Read' | 'Edit', path: string): string {
  const posix = path.replaceAll(sep, '/').replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
  // These would end the rule or widen its pattern, and `?` stands for any one character.
  return `${tool}(/${posix.replace(/[()[\]*\\]/g, '?')}/**)`;
}
