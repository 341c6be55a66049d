// ray: next: CODE
import { mustPass } from '../lib/commands.mjs';
import { vars } from '../lib/step.mjs';

mustPass(vars.job.setup);
