import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../store/files.js';
import { askGit, git, itemsOf, listNames } from './git.js';
import { Refusal } from './refusal.js';
import type { Worktree } from './worktree.js';

/** A tree names only the commit of a repository inside it, so work there would be shown to nobody, and then be lost. */
export async function refuseNestedWork({ path }: Worktree, tree: string): Promise<void> {
  const entries = itemsOf(await git(path, ['ls-tree', '-r', '-d', '-z', tree]));
  const changed: string[] = [];
  for (const entry of entries.filter((each) => each.startsWith('160000 '))) {
    const name = entry.slice(entry.indexOf('\t') + 1);
    if (await holdsWork(join(path, name))) changed.push(name);
  }
  if (changed.length === 0) return;
  const cause = `the change includes work inside a submodule or nested repository, which cannot land: ${listNames(changed)}`;
  throw new Refusal('nested_repository', `${cause}. In ${path}, commit and push that work, or remove it.`);
}

async function holdsWork(folder: string): Promise<boolean> {
  if (!existsSync(join(folder, '.git'))) return listFolder(folder).length > 0;
  const uncommitted = await askGit(folder, ['status', '--porcelain']);
  return (
    uncommitted !== '' || (await askGit(folder, ['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags'])) !== ''
  );
}
