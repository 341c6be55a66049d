import { execFileSync } from 'node:child_process';
import type { Files, Sandbox } from './sandbox.js';

/** A workflow that runs a script in its worktree, has the change approved, and lands it. */
export function changing(folder: string, script: string): Files {
  return {
    [`${folder}/workflow.yaml`]: 'workspace: worktree',
    [`${folder}/1_EDIT.sh`]: script,
    [`${folder}/2_APPROVE.md`]: '---\nask: { diff: true }\nnext: { merge: 3_LAND, drop: result }\n---\nMerge this?',
    [`${folder}/3_LAND.md`]: '---\nland: true\n---\nThe change',
  };
}

/** Makes the project a repository with its files in one commit. Returns a way to run git there. */
export function commitProject(box: Sandbox): (...args: string[]) => string {
  const git = (...args: string[]) => execFileSync('git', args, { cwd: box.project, env: box.env, encoding: 'utf8' });
  box.write({ '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--message=Start');
  return git;
}
