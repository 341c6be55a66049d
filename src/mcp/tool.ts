import type { Tool as Description } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { RayError } from '../base/error.js';
import type { Call, Outcome } from './call.js';

export interface Tool {
  name: string;
  describe(): Description;
  run(call: Call, args: unknown): Promise<Outcome>;
}

/** One schema both describes a tool's arguments and checks them. */
export function defineTool<Shape extends z.ZodRawShape>(
  about: Omit<Description, 'inputSchema'>,
  shape: Shape,
  run: (call: Call, args: z.output<z.ZodObject<Shape>>) => Promise<Outcome>,
): Tool {
  return {
    name: about.name,
    describe: (): Description => ({
      ...about,
      inputSchema: z.toJSONSchema(z.strictObject(shape), { io: 'input' }) as Description['inputSchema'],
    }),
    run(call: Call, args: unknown): Promise<Outcome> {
      const parsed = z.strictObject(shape).safeParse(args);
      if (parsed.success) return run(call, parsed.data as z.output<z.ZodObject<Shape>>);
      const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
      throw new RayError('usage', `wrong arguments for ${about.name}. ${problems.join('. ')}.`);
    },
  };
}
