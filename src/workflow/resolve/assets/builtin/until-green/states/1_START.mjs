// ray: output_schema: { type: object }
// ray: save_as: job
import { findCommands } from '../lib/commands.mjs';
import { fail, input } from '../lib/step.mjs';

const commands = findCommands();
if (!commands.test) fail('No test command was found. Start again with --var test=COMMAND.');
console.log(JSON.stringify({ hints: input, ...commands }));
