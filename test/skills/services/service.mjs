// A tool service that misbehaves on request. MODE spoils its start or its schema.
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const { PORT, MODE, PIDS, KEY } = process.env;
appendFileSync(PIDS, `${process.pid}\n`);
console.log(`starting with ${KEY}`);
if (MODE === 'exit') process.exit(3);
if (MODE === 'stubborn') process.on('SIGTERM', () => {});

const schemas = {
  html: '<h1>Welcome</h1>',
  nameless: '{"tools": [{"type": "function", "function": {}}]}',
  twice: '{"tools": [{"name": "a"}, {"name": "a"}]}',
};
const schema = JSON.stringify({
  system_prompt: 'SYSTEM-PROMPT',
  tools: ['pid', 'reply', 'die', 'hang', 'skill_remember'].map((name) => ({ name })),
});

createServer(async (request, response) => {
  if (request.url === '/schema') return MODE === 'mute' || response.end(schemas[MODE] ?? schema);
  const { tool, params } = await json(request);
  if (tool === 'pid') response.end(JSON.stringify({ result: process.pid }));
  if (tool === 'reply') response.writeHead(params.status ?? 200).end(params.body.replace('$KEY', KEY));
  if (tool === 'die') process.stderr.write(`last words ${KEY}`, () => process.exit(7));
}).listen(Number(PORT), '127.0.0.1');
