import { appendFileSync } from 'node:fs';

appendFileSync('CHANGELOG.md', `- ${process.env.RAYMOND_VAR_ENTRY}\n`);
console.log('ADDED');
