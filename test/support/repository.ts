import { execFileSync } from 'node:child_process';
import type { Files, Sandbox } from './sandbox.js';

/** Runs git in the sandbox, with none of the developer's config. */
export function git(box: Sandbox, args: string[], cwd = '.'): string {
  return execFileSync('git', args, { cwd: box.path(cwd), env: box.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** Makes the project a repository on `main`, with all its files in one commit. */
export function initRepository(box: Sandbox, cwd = '.'): void {
  git(box, ['init', '--quiet', '--initial-branch=main'], cwd);
  git(box, ['config', 'user.name', 'Test User'], cwd);
  git(box, ['config', 'user.email', 'user@example.com'], cwd);
  commitAll(box, 'First', cwd);
}

export function commitAll(box: Sandbox, message: string, cwd = '.'): void {
  git(box, ['add', '--all'], cwd);
  git(box, ['commit', '--quiet', '--allow-empty', '-m', message], cwd);
}

/** The workflow `w`: a script edits, a person sees the diff, and it lands. */
export function approveAndLand(script: string, land = 'land: true\nnext: result'): Files {
  return {
    'w/workflow.yaml': 'id: w\nworkspace: worktree\n',
    'w/1_EDIT.sh': `# ray: next: 2_ASK\n${script}\n`,
    'w/2_ASK.md':
      '---\nask: { options: [merge, drop], diff: true }\nnext: { merge: 3_LAND, drop: result }\n---\nMerge?\n',
    'w/3_LAND.md': `---\n${land}\n---\nThe change\n`,
  };
}
