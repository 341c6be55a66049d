// Starts one agent for each area, and waits for them all. Each starts with a copy of this agent's values, and has its
// fork's `area` attribute as a variable.
import { readFileSync } from 'node:fs';
import { run } from './lib/run.mjs';

const proposal = readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8').trim();
run(process.env.RAYMOND_BIN, ['emit', 'set', 'proposal', '--file', '-'], proposal);

for (const area of ['security', 'legal', 'finance']) {
  run(process.env.RAYMOND_BIN, ['emit', 'fork', 'REVIEW', '--area', area]);
}
run(process.env.RAYMOND_BIN, ['emit', 'join', '2_REPORT']);
