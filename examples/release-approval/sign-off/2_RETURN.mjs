// Returns the approved text, or nothing. It reads the copy that was shown, since the draft may have changed since.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lib/run.mjs';

const { answer, askId } = JSON.parse(process.env.RAYMOND_INPUT);
const shown = join(process.env.RAYMOND_TASK_FOLDER, 'asks', askId, 'draft.md');
run(process.env.RAYMOND_BIN, ['emit', 'result', '--body-file', '-'], answer === 'approve' ? readFileSync(shown) : '');
