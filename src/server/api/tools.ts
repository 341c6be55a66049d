import * as z from 'zod';
import { component } from './common.js';

export const ToolSchema = component('ToolSchema', {
  system_prompt: z.string(),
  tools: z.array(
    z.object({
      type: z.literal('function'),
      function: z.object({
        name: z.string(),
        description: z.string(),
        parameters: z.record(z.string(), z.unknown()),
      }),
    }),
  ),
});

export const Execute = z.object({ tool: z.string().max(1000), params: z.record(z.string(), z.unknown()).nullish() });

export const Executed = z.union([z.object({ result: z.unknown() }), z.object({ error: z.string() })]);
export type Executed = z.infer<typeof Executed>;
