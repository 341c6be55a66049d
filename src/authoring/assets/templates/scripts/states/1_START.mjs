// ray: save_as: entry
// The output is data: a tag in it stays text.
import { readFileSync } from 'node:fs';

console.log(readFileSync(process.env.RAYMOND_INPUT_FILE, 'utf8').trim());
