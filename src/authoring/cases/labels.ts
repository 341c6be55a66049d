import { sameTarget } from '../../language/states/state-names.js';
import { stemOfLocation } from '../../workflow/resolve/specifier.js';

/** How a case names a state: its file, after `CHILD/` if it is in another workflow than the one under test. */
export function labelOf(rootScope: string, { scope, state }: { scope: string; state: string }): string {
  return scope === rootScope ? state : `${stemOfLocation(scope)}/${state}`;
}

/** A case may leave out the extension, so that it holds for `.sh` and `.ps1` alike. */
export function names(written: string, label: string): boolean {
  return sameTarget(written, label);
}
