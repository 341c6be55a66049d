// ray: next: result
import { vars } from '../lib/step.mjs';

console.log(`Already up to date with ${vars.job.onto}.`);
