// ray: next: result
import { fail, input } from '../lib/step.mjs';

fail(`The agent cannot make the command pass. See to this, then start a new run:\n${JSON.parse(input).summary}`);
