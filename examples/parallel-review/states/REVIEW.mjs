// Asks one reviewer. The fork's `area` attribute is a variable for as long as this agent lives.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './lib/run.mjs';

const proposal = readFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'proposal.txt'), 'utf8');
const question = `For ${process.env.area} review:\n\n${proposal.trim()}\n\nAnswer "approve", or state your objection.`;
run(process.env.RAYMOND_BIN, ['emit', 'ask', '--next', 'VERDICT.mjs', '--body-file', '-'], question);
