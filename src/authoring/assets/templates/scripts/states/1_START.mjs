import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// An input lasts one step, so it is kept in the task folder.
const entry = readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8').trim();
writeFileSync(join(process.env.RAYMOND_TASK_FOLDER, 'entry.txt'), entry);

// The entry is someone else's text. Printed, a tag in it would be obeyed; given to emit, it stays text.
const shell = process.platform === 'win32';
const ray = shell ? `"${process.env.RAYMOND_BIN}"` : process.env.RAYMOND_BIN;
const fromStdin = ['--body-file', '-'];
execFileSync(ray, ['emit', 'ask', '--next', '2_ADD', '--options', 'approve,reject', ...fromStdin], {
  input: `Add this to CHANGELOG.md?\n\n${entry}`,
  shell,
});
