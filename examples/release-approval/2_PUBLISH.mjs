// Writes the notes that sign-off returned. It returns nothing after a rejection.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const notes = readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8');
const path = join(process.env.RAYMOND_TASK_FOLDER, 'RELEASE_NOTES.md');
if (notes) writeFileSync(path, notes);

console.log(notes ? `Approved. The notes are in ${path}` : 'Rejected. No notes were written.');
