import type { HttpBindings } from '@hono/node-server';
import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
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

export function requiredJson<Schema extends z.ZodType>(
  schema: Schema,
  description: string,
): Json<Schema> & { required: true } {
  return { ...json(schema, description), required: true };
}

export const ERRORS = { '4XX': json(ErrorBody, 'The cause. Nothing was changed.') };

export const AskParams = z.object({ id: z.string(), ask_id: z.string() });

type RouteParts = Pick<NonNullable<RouteConfig['request']>, 'query' | 'headers' | 'body'> &
  Pick<RouteConfig, 'responses'>;

/** Describes a route for `app.openapi`. Each `{name}` in the path is a parameter, and every route may reply with a 4xx. */
export function route<Path extends string, Parts extends RouteParts>(
  method: RouteConfig['method'],
  path: Path,
  summary: string,
  { responses, ...parts }: Parts,
): Pick<RouteConfig, 'method' | 'summary'> & {
  path: Path;
  request: Omit<Parts, 'responses'>;
  responses: Parts['responses'];
} {
  const names = path.match(/(?<=\{)\w+/g) ?? [];
  const params = z.object(Object.fromEntries(names.map((name) => [name, z.string()])));
  return { method, path, summary, request: { params, ...parts }, responses: { ...responses, ...ERRORS } };
}
