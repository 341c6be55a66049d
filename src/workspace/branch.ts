// Moves a user's branch to a landing's commit, with the checkout that is on it: wholly, or not at all.
import { join } from 'node:path';
import { attempt, RayError } from '../base/error.js';
import { listFolder, readIfThere, removeFile } from '../store/files.js';
import { type GitOptions, git, itemsOf, reasonIn, tryGit } from './git.js';
import type { Repository } from './repository.js';

interface Move {
  branch: string;
  tip: string;
  commit: string;
}

/** False if the branch is no longer at `tip`. */
export async function moveBranch(repository: Repository, move: Move, given: GitOptions): Promise<boolean> {
  const { branch, tip, commit } = move;
  const ref = `refs/heads/${branch}`;
  const checkouts = await repository.locked('worktrees', () => repository.checkouts());
  const checkout = checkouts.find((each) => each.branch === ref)?.path;
  const options: GitOptions = { ...given, settings: await repository.userHooks() };
  const uncommitted = new Set(checkout ? await uncommittedIn(checkout) : []);
  if (isBeingRebased(repository, ref)) {
    throw new RayError('unavailable', `nothing landed: ${branch} is being rebased. Finish that, then try again.`);
  }
  // A hook may have run for minutes, and a fast-forward would also pass if the branch had been moved back.
  if ((await repository.commitOf(ref)) !== tip) return false;
  const merge = ['merge', '--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', commit];
  const args = checkout ? merge : ['update-ref', ref, commit, tip];
  const { code, stderr } = await tryGit(checkout ?? repository.path, args, options);
  if (code === 0 || (await repository.commitOf(ref)) !== tip) return code === 0;
  // If git lists files that are in the way, it has written none.
  if (checkout && !/^\t/m.test(stderr)) await undoMerge(checkout, move, uncommitted);
  const cause = `${checkout ? `the checkout at ${checkout}` : branch} cannot be updated:\n${reasonIn(stderr)}`;
  const wayOut = 'Commit or stash what is in the way, free some space, or remove the lock if no git is running.';
  throw new RayError('unavailable', `nothing landed, since ${cause}\n${wayOut} Then try again.`);
}

/** Its checkout is detached meanwhile, and "git rebase --abort" would take the landing off the branch. */
function isBeingRebased({ common }: Repository, ref: string): boolean {
  const linked = listFolder(join(common, 'worktrees')).map((name) => join(common, 'worktrees', name));
  return [common, ...linked].some((folder) =>
    ['rebase-merge', 'rebase-apply'].some(
      (kind) => attempt(() => readIfThere(join(folder, kind, 'head-name')))?.trim() === ref,
    ),
  );
}

async function uncommittedIn(checkout: string): Promise<string[]> {
  const args = ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  return itemsOf(await git(checkout, args)).map((line) => line.slice(3));
}

/** Git writes the files, then the index, then the branch, and takes nothing back if one of them fails. */
async function undoMerge(checkout: string, { tip, commit }: Move, before: Set<string>): Promise<void> {
  const written = new Set((await uncommittedIn(checkout)).filter((name) => !before.has(name)));
  const namesOf = async (filter: string): Promise<string[]> => {
    const names = await git(checkout, ['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, tip, commit]);
    return itemsOf(names).filter((name) => written.has(name));
  };
  const [added, others] = await Promise.all([namesOf('A'), namesOf('a')]);
  if (added.length + others.length === 0) return;
  for (const name of added) attempt(() => removeFile(join(checkout, name)));
  await git(checkout, ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', tip], {
    ...{ input: [...added, ...others].join('\0'), env: { GIT_LITERAL_PATHSPECS: '1' }, mustFinish: true },
  });
  await git(checkout, ['checkout-index', '--force', '--index', '-z', '--stdin'], {
    input: others.join('\0'),
    mustFinish: true,
  });
}
