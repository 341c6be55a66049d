import { spawnSync } from 'node:child_process';
import { basename, isAbsolute, resolve } from 'node:path';
import { RayError } from '../../base/error.js';
import type { AgentSpec } from './agent-spec.js';

/** Throws unless `cwd` is in one of the spec's `repos`: a remote's address, `owner/repo`, a name, or a path. */
export function checkRepository({ file, repos }: AgentSpec, cwd: string): void {
  if (repos.length === 0) return;
  const [root] = git(cwd, 'rev-parse', '--show-toplevel');
  const remotes = git(cwd, 'remote', '--verbose').map((line) => plainAddress(line.split(/\t| \(/)[1] ?? ''));
  const names = root === undefined ? [] : [basename(root).toLowerCase(), ...remotes];
  const matches = (repo: string): boolean =>
    (root !== undefined && isAbsolute(repo) && resolve(repo) === resolve(root)) ||
    names.some((name) => `/${name}`.endsWith(`/${plainAddress(repo)}`));
  if (repos.some(matches)) return;
  const here = root === undefined ? `${cwd} is in no git repository` : `this is ${remotes[0] ?? root}`;
  throw new RayError(
    'invalid',
    `${file}: this agent is for ${repos.join(', ')}, and ${here}. Run it there, or add this repository to its repos.`,
  );
}

/** `host/owner/repo`, however it was spelt, and without the credentials that an address may hold. */
function plainAddress(address: string): string {
  return address
    .toLowerCase()
    .replace(/^[a-z+]+:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/^([^/:]+):(?:\d+\/)?/, '$1/')
    .replace(/(?:\.git)?\/*$/, '');
}

function git(cwd: string, ...args: string[]): string[] {
  const { status, stdout } = spawnSync('git', args, { cwd, encoding: 'utf8', windowsHide: true });
  return status === 0 ? stdout.split('\n').filter(Boolean) : [];
}
