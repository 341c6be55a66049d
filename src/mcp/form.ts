// Turns an ask into an MCP elicitation form, and the filled form into an answer.
import { type ElicitRequestFormParams, isSpecType } from '@modelcontextprotocol/server';
import { summaryLines } from '../base/patch.js';
import type { Asking } from '../runner/views/schemas/asking.js';

type FormSchema = ElicitRequestFormParams['requestedSchema'];

const MAX_LISTED_FILES = 20;

export interface Form {
  message: string;
  requestedSchema: FormSchema;
  /** Whether the fields are those of the ask's own schema, and not one field for the whole answer. */
  flat: boolean;
}

export interface FormReply {
  action?: string;
  content?: Record<string, unknown>;
  /** Why the client could not show the form. */
  failure?: string;
}

/** An ask as an elicitation. */
export function formFor({ asking: { prompt, options, schema, files, diff, timeout_at }, error }: Asking): Form {
  const fields = flatFields(schema);
  const paragraphs = [
    error,
    prompt,
    diff && `Change: ${summaryLines({ ...diff, files: diff.files.slice(0, MAX_LISTED_FILES) }).join('\n')}`,
    files && `Files to review:\n${files.map(({ path }) => path).join('\n')}`,
    timeout_at && `Answer by ${timeout_at}.`,
    schema !== undefined && !fields && `Answer with JSON that fits this schema:\n${JSON.stringify(schema)}`,
  ];
  const answer = { type: 'string', title: 'Answer', ...(options && { enum: options }) } as const;
  const comment = options && { comment: { type: 'string', title: 'Comment' } as const };
  return {
    message: paragraphs.filter(Boolean).join('\n\n'),
    requestedSchema: fields ?? { type: 'object', properties: { answer, ...comment }, required: ['answer'] },
    flat: fields !== undefined,
  };
}

/** Nothing if the form came back without its answer. */
export function answerFrom(
  { action, content }: FormReply,
  flat: boolean,
): { text: string; comment?: string } | undefined {
  if (action !== 'accept') return undefined;
  if (flat) return content && { text: JSON.stringify(content) };
  const comment = typeof content?.comment === 'string' ? content.comment : undefined;
  return typeof content?.answer === 'string' ? { text: content.answer, comment } : undefined;
}

/** A form can hold only an object of plain values. The whole schema is still checked when the answer arrives. */
function flatFields(schema: unknown): FormSchema | undefined {
  const { type, properties = {}, required } = (schema ?? {}) as Partial<FormSchema>;
  const fields = Object.values(properties);
  if (type !== 'object' || fields.length === 0 || required?.some((name) => !Object.hasOwn(properties, name)))
    return undefined;
  return fields.every(isSpecType.PrimitiveSchemaDefinition) ? { type, properties, required } : undefined;
}
