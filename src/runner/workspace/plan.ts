import type { Scope } from '../../workflow/scope/scope.js';
import { readSettings } from '../../workflow/scope/settings.js';
import { planWorkspace, type WorkspaceOptions } from '../../workspace/plan.js';

export async function planFor(
  scope: Scope,
  withoutModel: string[],
  options: WorkspaceOptions,
  start: { runId: string; project: string; directory: string },
): ReturnType<typeof planWorkspace> {
  const parsed = await Promise.all(withoutModel.map((state) => readSettings(scope, state, scope.read(state))));
  return planWorkspace(options, { ...start, lands: parsed.some(({ settings }) => settings.land === true) });
}
