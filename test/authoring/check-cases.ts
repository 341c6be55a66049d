import { expect } from 'vitest';
import { type Files, Sandbox } from '../support/sandbox.js';

/** A case, and a part of the failure that it must give. With none it must pass. */
type Cases = Record<string, [yaml: string, failure?: string]>;

export async function check(workflow: Files, cases: Cases, box = new Sandbox()) {
  box.write(workflow);
  for (const [name, [yaml]] of Object.entries(cases)) box.write({ [`w/tests/${name}.yaml`]: yaml });
  const { code, json, stderr } = await box.ray(['test', 'w', '--json']);
  expect(stderr).toBe('');
  const got = Object.fromEntries(json.cases.map(({ name, failures }) => [name, failures.join('\n')]));
  const wanted = Object.entries(cases).map(([name, [, failure]]) => [
    name,
    failure ? expect.stringContaining(failure) : '',
  ]);
  expect(got).toEqual(Object.fromEntries(wanted));
  expect(code).toBe(Object.values(cases).some(([, failure]) => failure) ? 1 : 0);
  return json;
}
