// Puts the input to a person, with draft.md attached.
import { readFileSync } from 'node:fs';
import { run } from '../../lib/run.mjs';

run(
  process.env.RAYMOND_BIN,
  [
    'emit',
    'ask',
    '--next',
    '2_ANSWER.mjs',
    '--options',
    'approve,reject',
    '--display_files',
    'draft.md',
    '--body-file',
    '-',
  ],
  readFileSync(process.env.RAYMOND_INPUT_FILE),
);
