// ray: output_schema: { type: object }
// ray: save_as: job
// ray: switch: status
// ray: next: { ready: 2_MERGE, no-test: ASK_TEST, up-to-date: UP_TO_DATE }
import { findCommands } from '../lib/commands.mjs';
import { findBranch, tryGit } from '../lib/git.mjs';
import { input, vars } from '../lib/step.mjs';

const { branch, commit } = findBranch(vars.onto, 'onto');
const commands = findCommands();
const isMerged = tryGit('merge-base', '--is-ancestor', commit, 'HEAD') !== undefined;
const status = isMerged ? 'up-to-date' : commands.test ? 'ready' : 'no-test';
console.log(JSON.stringify({ hints: vars.job?.hints ?? input, onto: branch, commit, ...commands, status }));
