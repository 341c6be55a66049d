// ray: output_schema: { type: object }
// ray: save_as: job
// ray: switch: ready
// ray: next: { true: 2_FORK, false: ASK_TEST }
import { findCommands } from '../lib/commands.mjs';
import { input, vars } from '../lib/step.mjs';

const commands = findCommands();
console.log(JSON.stringify({ request: vars.job?.request ?? input, ...commands, ready: commands.test !== '' }));
