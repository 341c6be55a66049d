import type { HttpBindings } from '@hono/node-server';
import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Context } from 'hono';
import * as z from 'zod';
import { ErrorBody } from '../api/common.js';

export type Env = { Bindings: HttpBindings };
export type App = OpenAPIHono<Env>;
export type RequestContext = Context<Env>;

export interface Json<Schema> {
  description: string;
  content: { 'application/json': { schema: Schema } };
}

/** A JSON body, of a request or of a response. */
export function json<Schema extends z.ZodType>(schema: Schema, description: string): Json<Schema> {
  return { description, content: { 'application/json': { schema } } };
}

/** Spread it into a route's `responses`. */
export const ERRORS = { '4XX': json(ErrorBody, 'The cause. Nothing was changed.') };

export const IdParams = z.object({ id: z.string() });
export const AskParams = IdParams.extend({ ask_id: z.string() });
