import * as z from 'zod/mini';
import { didYouMean } from '../states/suggest.js';

export interface UnknownKey {
  path: string[];
  message: string;
}

/** The keys of `data`, at any depth, that the objects of a schema do not name. */
export function unknownKeys(schema: z.core.$ZodType, data: unknown, above: string[] = []): UnknownKey[] {
  if (schema instanceof z.ZodMiniOptional) return unknownKeys(schema.def.innerType, data, above);
  if (schema instanceof z.ZodMiniPipe) return unknownKeys(schema.def.in, data, above);
  if (schema instanceof z.ZodMiniUnion) return schema.def.options.flatMap((each) => unknownKeys(each, data, above));
  if (!(schema instanceof z.ZodMiniObject) || typeof data !== 'object' || !data || Array.isArray(data)) return [];
  const { shape } = schema.def;
  return Object.entries(data).flatMap(([key, value]) => {
    const path = [...above, key];
    const field = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (field) return unknownKeys(field, value, path);
    const hint = didYouMean(key, Object.keys(shape));
    return [{ path, message: `the key ${path.join('.')} means nothing here and is ignored.${hint}` }];
  });
}
