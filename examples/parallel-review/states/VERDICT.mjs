// Ends a reviewer's agent. The answer is someone else's text, so it is emitted and not printed.
import { readFileSync } from 'node:fs';
import { run } from './lib/run.mjs';

const answer = readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8').trim();
const verdict = { area: process.env.area, approved: /^approved?\.?$/i.test(answer), answer };
run(process.env.RAYMOND_BIN, ['emit', 'result', '--body-file', '-'], JSON.stringify(verdict));
