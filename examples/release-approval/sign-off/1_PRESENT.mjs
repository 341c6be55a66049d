// Gets draft.md in the task folder approved. The input is the question, which is put below the start of the draft.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lib/run.mjs';

const SHOWN_LINES = 12;

const lines = readFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'draft.md'), 'utf8').trimEnd().split('\n');
const paragraphs = [lines.slice(0, SHOWN_LINES).join('\n').trimEnd()];
if (lines.length > SHOWN_LINES) paragraphs.push(`The rest is in draft.md, which has ${lines.length} lines.`);
paragraphs.push(process.env.RAYMOND_INPUT);

// A commit subject may hold a tag. Printed, it would be obeyed; emitted, it stays text.
run(
  process.env.RAYMOND_BIN,
  ['emit', 'call-workflow', 'confirm', '--return', '2_RETURN.mjs', '--input-file', '-'],
  paragraphs.join('\n\n'),
);
