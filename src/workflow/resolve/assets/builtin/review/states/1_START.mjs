// ray: output_schema: { type: object }
// ray: save_as: change
// ray: switch: empty
// ray: next: { false: 2_FORK, true: 4_REPORT }
import { findBranch, git, saveChange, tryGit } from '../lib/git.mjs';
import { fail, input, vars } from '../lib/step.mjs';

const { branch, commit } = findBranch(vars.base, 'base');
const start =
  tryGit('merge-base', commit, git(['rev-parse', 'HEAD'])) ??
  fail(`HEAD and ${branch} share no commit. In a shallow clone, run git fetch --unshallow, then resume.`);
const { patch, size } = saveChange(start);
console.log(JSON.stringify({ notes: input, base: branch, patch, size, empty: size === '' }));
