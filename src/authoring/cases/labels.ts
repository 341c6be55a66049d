import { sameTarget } from '../../language/state-names.js';
import { stemOfLocation } from '../../workflow/specifier.js';

/** How a case names a state: its file, after `CHILD/` if it is in another workflow than the one under test. */
export function labelOf(rootScope: string, { scope, state }: { scope: string; state: string }): string {
  return scope === rootScope ? state : `${stemOfLocation(scope)}/${state}`;
}

/** A case may leave out the extension, so that it holds for `.sh` and `.ps1` alike. */
export function names(written: string, label: string): boolean {
  return sameTarget(written, label);
}

/** Fork order, which unlike the order in time is the same in every run. */
export function byAgent(a: string, b: string): number {
  const counts = (id: string): string => id.replace(/[^\d_]/g, '');
  return counts(a).localeCompare(counts(b), 'en', { numeric: true }) || a.localeCompare(b, 'en');
}
