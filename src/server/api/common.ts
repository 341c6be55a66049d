import * as z from 'zod';

export { Time } from '../../runner/views/schemas/status.js';

/** A paged list is a plain array. This header is the `?cursor=` of the next page, and is absent on the last. */
export const NEXT_CURSOR = 'X-Next-Cursor';
/** How many items match the filters, over all pages. */
export const TOTAL_COUNT = 'X-Total-Count';

export const ErrorBody = component('Error', {
  error: z.string(),
  constraint: z.string().optional().describe('Which rule an upload broke'),
});
export type ErrorBody = z.infer<typeof ErrorBody>;

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).optional().describe('Without it, the whole list'),
  cursor: z.string().optional().describe(`The ${NEXT_CURSOR} header of the page before`),
});
export type PageQuery = z.infer<typeof PageQuery>;

/** A query parameter such as `a,b`. */
export function commaList<Item extends string>(item: z.ZodType<Item, string>): z.ZodType<Item[], string> {
  return z
    .string()
    .transform((text) => text.split(',').filter(Boolean))
    .pipe(z.array(item));
}

export const By = z.string().max(200).nullish().describe('Who acts, for the history. Or the X-Ray-By header.');

export const Usd = z
  .union([z.number(), z.string().trim().min(1).transform(Number)], 'must be a number of USD')
  .pipe(z.number('must be a number of USD').min(0, 'must be 0 or more'));

export const Health = z.object({ status: z.enum(['ok', 'draining']), version: z.string() }).meta({ id: 'Health' });
export type Health = z.infer<typeof Health>;

export const Shutdown = z.object({ status: z.enum(['draining', 'stopping']) }).meta({ id: 'Shutdown' });
export type Shutdown = z.infer<typeof Shutdown>;

/** An object that the OpenAPI document lists once, under `id`. */
export function component<Shape extends z.ZodRawShape>(id: string, shape: Shape): z.ZodObject<Shape> {
  return z.object(shape).meta({ id });
}
