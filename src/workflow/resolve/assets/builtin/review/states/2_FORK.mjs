import { run } from '../lib/step.mjs';

const ray = process.env.RAYMOND_BIN;
const FOCUSES = [
  'correctness: wrong results, unhandled errors, edge cases, races, and callers that the change breaks',
  'security and data: untrusted input, missing checks of rights, leaked secrets, lost data, and work without bounds',
  'tests and contracts: behaviour with no test, tests that were weakened or cannot fail, and docs that are now wrong',
];

// They share the task folder, which holds the patch.
for (const focus of FOCUSES) run(ray, ['emit', 'fork', 'REVIEW', '--focus', focus, '--task', 'inherit']);
run(ray, ['emit', 'join', '3_CHECK']);
