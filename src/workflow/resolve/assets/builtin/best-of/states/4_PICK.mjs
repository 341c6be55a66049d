// ray: output_schema: { type: object }
// ray: save_as: pick
// ray: switch: picked
// ray: next: { true: 5_MERGE, false: DROPPED }
import { input, vars } from '../lib/step.mjs';

const pick = JSON.parse(vars.ranked)[Number(input) - 1];
console.log(JSON.stringify({ ...pick, picked: pick !== undefined }));
