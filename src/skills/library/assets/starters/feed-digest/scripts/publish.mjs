// Writes its arguments, one a line, to digests/ in the working directory. Change it to post the digest elsewhere.
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

// Named after the run, so that a step that is repeated after a crash publishes nothing twice.
const file = resolve('digests', `${process.env.RAYMOND_WORKFLOW_ID}.md`);
mkdirSync('digests', { recursive: true });
writeFileSync(file, `${process.argv.slice(2).join('\n')}\n`);
console.log(`Published ${file}`);
