// Runs one tool.mjs, in a process of its own.
import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../base/error.js';
import { isMapping } from '../../language/yaml/yaml.js';
import { TOOL_LIMIT_MS, type ToolReply, type ToolRequest } from './tool-protocol.js';
import { fetchHeadlines, searchWeb } from './web.js';

type Call = NonNullable<ToolRequest['call']>;
type Module = Record<string, unknown>;

// The build turns a plain import() into a require, which cannot load a module with a top-level await.
const importModule = new Function('url', 'return import(url)') as (url: string) => Promise<Module>;

// If ray is killed meanwhile, only another thread can end a tool that loops for ever.
new Worker(`setTimeout(() => process.kill(process.pid, 'SIGKILL'), ${2 * TOOL_LIMIT_MS})`, { eval: true }).unref();
void json(process.stdin).then((request) => serve(request as ToolRequest));

async function serve({ tool, replyFile, call }: ToolRequest): Promise<void> {
  let exports: ToolReply['exports'];
  const reply = (outcome: ToolReply): never => {
    writeFileSync(replyFile, JSON.stringify({ exports, ...outcome }));
    // A timer or a socket that the tool left open must not hold up the firing.
    process.exit(0);
  };
  const fail = (error: unknown): never => reply({ error: messageOf(error) || 'it threw' });
  process.on('uncaughtException', fail).on('beforeExit', () => fail('it waits for a promise that nothing will settle'));
  try {
    const module = await importModule(pathToFileURL(tool).href);
    const { description, inputs, requiresData, configFields } = module;
    exports = JSON.parse(JSON.stringify({ description, inputs, requiresData, configFields }));
    // So that the exports are known even if the call never returns.
    writeFileSync(replyFile, JSON.stringify({ exports }));
    reply(call ? await run(module, call) : {});
  } catch (error) {
    fail(error);
  }
}

async function run(module: Module, { ctx, state, seen, config, input, searxngUrl }: Call): Promise<ToolReply> {
  const known = new Set(seen);
  const remembered = new Set<string>();
  const services = {
    log: (...words: unknown[]): void => console.error(format(...words)),
    recall: {
      seen: (key: unknown): boolean => known.has(digest(key)) || remembered.has(digest(key)),
      remember: (key: unknown): void => void remembered.add(digest(key)),
    },
    fetchHeadlines,
    searchReady: (): boolean => Boolean(searxngUrl),
    searchWeb: (query: unknown): Promise<unknown> => searchWeb(searxngUrl, String(query)),
  };
  if (typeof module.default !== 'function') throw new Error('its default export must be a function');
  if (typeof module.ready === 'function' && !(await module.ready(services))) {
    return { data: { available: false, reason: 'its ready() says no' } };
  }
  const names = isMapping(module.inputs) ? Object.keys(module.inputs) : [];
  const given = names.map((name) => [name, Object.hasOwn(input, name) ? input[name] : null]);
  const data: unknown = await module.default(ctx, state, services, config, Object.fromEntries(given));
  return { data, state, remembered: [...remembered] };
}

function digest(key: unknown): string {
  return hash('sha256', String(JSON.stringify(key)), 'base64url').slice(0, 22);
}
