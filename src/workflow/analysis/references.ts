// Finds the tags of a state that enter another workflow, and resolves them.
import { realpathSync } from 'node:fs';
import { messageOf } from '../../base/error.js';
import { uniqueBy } from '../../base/unique-by.js';
import { entersWorkflow } from '../../language/tags/check-tag.js';
import type { Resolver, Scope } from '../scope/scope.js';
import { isDynamic, type StateReading } from './state-reading.js';

/** A tag that enters another workflow. */
export interface Reference {
  state: string;
  /** Empty if an allowed transition leaves the target to the model. */
  specifier: string;
  line?: number;
}

/** A place where a workflow may lead somewhere that could not be looked at. */
export interface Unresolved {
  file: string;
  line?: number;
  /** Empty if it is the file itself that could not be read. */
  specifier: string;
  reason: string;
}

export function referencesOf({ state, tags }: StateReading): Reference[] {
  const references = tags.filter(({ name }) => entersWorkflow(name));
  return uniqueBy(references, ({ body }) => body).map(({ body, line }) => ({ state, specifier: body, line }));
}

/** The scope that a reference leads to, by default with no download. */
export async function resolveReference(
  scope: Scope,
  reference: Reference,
  resolver: Resolver,
  offline: boolean = true,
): Promise<Scope | Unresolved> {
  const { specifier } = reference;
  if (specifier === '' || isDynamic(specifier))
    return unresolved(scope, reference, 'it is known only when the step runs.');
  try {
    return (await resolver.resolve(specifier, scope.base, { offline })).scope;
  } catch (error) {
    return unresolved(scope, reference, messageOf(error));
  }
}

export function unresolved(scope: Scope, { state, specifier, line }: Reference, reason: string): Unresolved {
  return { ...scope.position(state, line), specifier, reason };
}

/** The same for every path to one scope, so that a walk through circular symbolic links ends. */
export function identityOf(scope: Scope): string {
  return scope.kind === 'skill' ? scope.location : realpathSync.native(scope.path);
}
