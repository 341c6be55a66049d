import { run, vars } from '../lib/step.mjs';

const ray = process.env.RAYMOND_BIN;
const backends = vars.backends.split(/, */);
for (let index = 0; index < vars.attempts; index++) {
  run(ray, ['emit', 'fork', 'TRY', '--workspace', 'own', '--backend', backends[index % backends.length]]);
}
run(ray, ['emit', 'join', '3_RANK']);
