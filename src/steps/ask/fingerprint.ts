import type { Roots } from '../../machine/setup.js';
import type { Resolver, Scope } from '../../workflow/scope/scope.js';
import { hashOf, locate } from '../paths.js';

type Fingerprint = [scope: string, hashes: [state: string, hash: string][]][];

/** The hash of every state of these scopes, as JSON. */
export async function fingerprintScopes(scopes: string[], roots: Roots, resolver: Resolver): Promise<string> {
  const fingerprint: Fingerprint = [];
  for (const scope of new Set(scopes)) fingerprint.push([scope, hashStates(await resolver.open(locate(roots, scope)))]);
  return JSON.stringify(fingerprint);
}

/** The states that were edited, added or removed since a fingerprint was taken. */
export async function changesSince(fingerprint: string, roots: Roots, resolver: Resolver): Promise<string[]> {
  const changes: string[] = [];
  for (const [reference, hashes] of JSON.parse(fingerprint) as Fingerprint) {
    // A scope that is gone fails the next step, with a better message than could be given here.
    const scope = await resolver.open(locate(roots, reference)).catch(() => undefined);
    if (!scope) continue;
    const before = new Map(hashes);
    const now = new Map(hashStates(scope));
    for (const state of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(state) !== now.get(state)) changes.push(`${scope.name}/${state}`);
    }
  }
  return changes;
}

function hashStates(scope: Scope): [string, string][] {
  return scope.states().map((state) => {
    try {
      return [state, hashOf(scope.read(state)).slice(0, 16)];
    } catch {
      // It fails the step that runs it, not this one.
      return [state, 'unreadable'];
    }
  });
}
