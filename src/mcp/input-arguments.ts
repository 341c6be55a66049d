// A workflow's `inputs` as arguments of its tool, for MCP and for the daemon's tool service.
import * as z from 'zod';
import { inputsSchema } from '../base/inputs-schema.js';

type Inputs = Parameters<typeof inputsSchema>[0];

/** It accepts anything: the start checks the values against their schemas, and reports every fault at once. */
export function shapeOfInputs(inputs: Inputs = {}): Record<string, z.ZodOptional<z.ZodUnknown>> {
  return Object.fromEntries(Object.keys(inputs).map((name) => [argumentFor(name), z.unknown().optional()]));
}

export function varsFrom(args: object, inputs: Inputs = {}): Record<string, unknown> {
  const given = new Map(Object.entries(args));
  return Object.fromEntries(Object.keys(inputs).map((name) => [name, given.get(argumentFor(name))]));
}

/** The JSON Schema of a tool's arguments, with that of each input. */
export function withInputs<Schema extends { properties?: object; required?: string[] }>(
  own: Schema,
  inputs: Inputs,
): Schema {
  if (!inputs) return own;
  const { properties, required } = inputsSchema(inputs, argumentFor);
  return { ...own, properties: { ...own.properties, ...properties }, required: [...(own.required ?? []), ...required] };
}

/** `input` is the run's input, so a value of that name goes by another. */
function argumentFor(name: string): string {
  return name === 'input' ? 'vars.input' : name;
}
