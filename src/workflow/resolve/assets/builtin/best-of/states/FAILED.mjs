// ray: next: result
import { input } from '../lib/step.mjs';

console.log(JSON.stringify({ failure: input.trim() }));
