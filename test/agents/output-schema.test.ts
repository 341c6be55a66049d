import { expect, test } from 'vitest';
import { loadBackend } from '../../src/agents/registry.js';
import { inOrder } from '../support/model-server.js';
import { rig } from './rig.js';

const closed = (properties: object) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const strict = closed({ n: { type: 'integer' } });
const outputSchema = { $schema: 'https://json-schema.org/draft/2020-12/schema', ...strict };
const offer = (n: unknown) => ({ tool: 'StructuredOutput', input: { n } });

test.each([
  ['a closed object', outputSchema, true, true],
  ['an optional property', { ...strict, required: [] }, true, false],
  ['an open inner object', closed({ a: { type: 'object' } }), true, false],
  ['a property named like a keyword', closed({ prefixItems: { type: 'string' } }), true, true],
  ['a property name with a space', closed({ 'a b': { type: 'string' } }), false, true],
  ['a list', { type: 'array', items: strict }, false, false],
  ['a choice at the root', { ...strict, anyOf: [strict] }, false, false],
  ['a tuple of draft 7', closed({ a: { type: 'array', items: [strict] } }), false, false],
  ['a tuple of draft 2020-12', closed({ a: { type: 'array', prefixItems: [strict] } }), false, false],
  ['too much text', { ...strict, description: 'é'.repeat(60_000) }, false, false],
])('which CLIs take %s', async (_, schema, ...expected) => {
  const backends = await Promise.all(['claude', 'codex'].map((name) => loadBackend(name)));
  expect(backends.map((backend) => backend.takesSchema(schema))).toEqual(expected);
});

test.each([
  ['fits', { text: 'Here is {"n":1}.', ...offer(1) }, '{"n":1}'],
  ['never fits', offer('x'), '{"n":"x"}'],
  ['is never offered', 'only words', 'only words'],
])("Claude Code's turn is a reply when the value %s, and the next turn is free", async (_, reply, text) => {
  const { model, succeed } = await rig('claude', () => reply);
  const first = await succeed('one', { outputSchema });
  expect(first.text).toBe(text);
  expect(model.last.body.tools.find(({ name }) => name === 'StructuredOutput').input_schema).toEqual(strict);
  model.script = () => 'free';
  expect((await succeed('two', { from: first.checkpoint })).messages).toEqual(['free']);
  expect([model.last.userTexts[0], model.last.prompt]).toEqual(['one', 'two']);
  expect(model.last.tools).not.toContain('StructuredOutput');
});

test('Claude Code accepts references, formats and keywords without a type', async () => {
  const properties = {
    n: { $ref: '#/$defs/n', description: 'd' },
    at: { format: 'date', default: 'x' },
    m: { format: 'own', type: ['string', 'number'] },
  };
  const schema = { type: 'object', properties, $defs: { n: { oneOf: [{ minimum: 1 }, { const: 0 }] } } };
  const { backend, model, succeed } = await rig('claude', inOrder(offer(-1), offer(2)));
  expect(backend.takesSchema(schema)).toBe(true);
  expect((await succeed('one', { outputSchema: schema })).text).toBe('{"n":2}');
  expect(model.requests).toHaveLength(2);
});

test('Codex sends the schema for that turn alone', async () => {
  const { model, succeed } = await rig('codex', () => '{"n":1}');
  const first = await succeed('one', { outputSchema });
  const second = await succeed('two', { from: first.checkpoint, outputSchema });
  await succeed('three', { from: second.checkpoint });
  expect(second.text).toBe('{"n":1}');
  expect(model.requests.map(({ body }) => body.text?.format?.schema)).toEqual([strict, strict, undefined]);
});
