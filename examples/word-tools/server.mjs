// A tool service: GET /schema lists the tools, and POST /execute calls one.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const { PORT = '8080', HOST = '0.0.0.0', WORD_LOCALE = 'en' } = process.env;
const segmenter = new Intl.Segmenter(WORD_LOCALE, { granularity: 'word' });
const text = { type: 'string', description: 'The text to look at.' };
const limit = { type: 'integer', minimum: 1, description: 'How many words to list. 10 by default.' };

const tools = [
  { name: 'count_words', description: 'Counts the words of a text.', properties: { text }, run: countWords },
  { name: 'top_words', description: 'Lists the most frequent words.', properties: { text, limit }, run: topWords },
];

const schema = {
  system_prompt: 'Call count_words or top_words instead of counting words yourself.',
  tools: tools.map(({ name, description, properties }) => ({
    type: 'function',
    function: { name, description, parameters: { type: 'object', properties, required: ['text'] } },
  })),
};

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [400, { error: error.message }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(Number(PORT), HOST);

// A container's first process ignores a signal that it has no handler for.
process.on('SIGTERM', () => process.exit());

/** @param {import('node:http').IncomingMessage} request @returns {Promise<[number, object]>} */
async function answer(request) {
  const route = `${request.method} ${request.url}`;
  if (route === 'GET /schema') return [200, schema];
  if (route !== 'POST /execute') return [404, { error: `no route ${route}` }];
  const { tool: name, params } = await json(request);
  const tool = tools.find((each) => each.name === name);
  if (!tool) throw new Error(`no tool named ${name}`);
  if (typeof params?.text !== 'string') throw new Error('text must be a string');
  return [200, { result: tool.run(params) }];
}

/** @param {{text: string}} params @returns {{words: number}} */
function countWords({ text }) {
  return { words: wordsOf(text).length };
}

/** @param {{text: string, limit?: number}} params @returns {{word: string, count: number}[]} */
function topWords({ text, limit = 10 }) {
  if (!Number.isInteger(limit) || limit < 1) throw new Error('limit must be a whole number, 1 or more');
  const counts = new Map();
  for (const word of wordsOf(text.toLocaleLowerCase(WORD_LOCALE))) counts.set(word, (counts.get(word) ?? 0) + 1);
  const ranked = [...counts].sort(([, a], [, b]) => b - a);
  return ranked.slice(0, limit).map(([word, count]) => ({ word, count }));
}

/** @param {string} text @returns {string[]} */
function wordsOf(text) {
  // In Node 20 each segment holds a copy of its input, so a long text is taken in pieces.
  const pieces = text.split(/\s+/).flatMap((piece) => [...segmenter.segment(piece)]);
  return pieces.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
}
