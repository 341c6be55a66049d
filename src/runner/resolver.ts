import type { Places } from '../store/places.js';
import { createResolver } from '../workflow/resolver.js';
import type { Resolver } from '../workflow/scope.js';

/** The resolver that every front end uses, so that a specifier means the same in each. */
export function resolverFor(
  places: Places,
  _project: string,
  options: { windows?: boolean; offline?: boolean } = {},
): Resolver {
  return createResolver({ cacheDir: places.cache, ...options });
}
