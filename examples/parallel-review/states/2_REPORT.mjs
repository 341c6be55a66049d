// Combines the verdicts, which the join gives in the order of the forks.
import { readFileSync } from 'node:fs';
import { run } from './lib/run.mjs';

const workers = JSON.parse(readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8'));
const verdicts = workers.map(({ result }) => JSON.parse(result));
const lines = [
  verdicts.every(({ approved }) => approved) ? 'APPROVED' : 'NOT APPROVED',
  ...verdicts.map(({ area, answer }) => `- ${area}: ${answer.replace(/\s+/g, ' ') || '(no reason given)'}`),
];
run(process.env.RAYMOND_BIN, ['emit', 'result', '--body-file', '-'], lines.join('\n'));
