import * as z from 'zod';
import { RayError } from '../../base/error.js';
import { sourcesFor } from '../../runner/skills/library.js';
import { type Installed as Arrived, importZip, installSkills } from '../../skills/library/install.js';
import { exportSkill } from '../../skills/library/manage.js';
import { browseSkills } from '../../skills/sources/catalog.js';
import { addTap, listTaps, removeTap } from '../../skills/sources/taps.js';
import { Installed, Offers, Tap } from '../api/skills.js';
import type { Daemon } from '../daemon.js';
import { type App, json, requiredJson, route } from '../http/route.js';
import { scheduleOf } from '../skills/schedule.js';
import { viewSkill } from '../skills/views.js';

const ZIP = { 'application/zip': { schema: { type: 'string', format: 'binary' } } } as const;

export function skillSourceRoutes(app: App, daemon: Daemon): void {
  const { library } = scheduleOf(daemon).context;
  const settings = sourcesFor(daemon.config);
  const options = { settings, overHttp: true };
  const view = (skills: Arrived[]): Installed[] =>
    skills.map((skill) => ({ ...viewSkill(daemon, skill), code: skill.code }));
  const installed = { 201: json(z.array(Installed), 'None of them is enabled') };

  route(app, 'get', '/skills/{name}/export', 'Download a skill, without its .env', {
    responses: { 200: { description: 'A zip', content: ZIP } },
  }).handle(async (c) => {
    const { fileName, bytes } = await exportSkill(library, c.req.param('name'));
    const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(fileName)}`;
    return c.body(new Uint8Array(bytes), 200, {
      'Content-Type': 'application/zip',
      'Content-Disposition': disposition,
    });
  });

  route(app, 'post', '/skills/import', 'Install the skills of a zip', {
    query: z.object({
      file_name: z.string().default('skill.zip').describe('Names a skill that has no name of its own'),
      force: z.enum(['true', 'false']).optional().describe('Whether it may replace a skill'),
    }),
    body: { content: ZIP, required: true },
    responses: installed,
  }).handle(async (c) => {
    const { file_name: fileName, force } = c.req.valid('query');
    const bytes = new Uint8Array(await c.req.arrayBuffer());
    return c.json(view(await importZip(library, { fileName, bytes }, { ...options, force: force === 'true' })), 201);
  });

  route(app, 'post', '/skills/install', 'Install skills that are only text, from git or ClawHub', {
    body: requiredJson(z.object({ source: z.string() }), "An offer's source"),
    responses: installed,
  }).handle(async (c) => c.json(view(await installSkills(library, c.req.valid('json').source, options)), 201));

  route(app, 'get', '/taps', 'List the taps', { responses: { 200: json(z.array(Tap), 'Sorted') } }).handle((c) =>
    c.json(
      listTaps(library).map(({ source }) => ({ source })),
      200,
    ),
  );

  route(app, 'post', '/taps', 'Remember a repository of skills', {
    body: requiredJson(Tap, 'The repository'),
    responses: { 201: json(Tap, 'The tap') },
  }).handle((c) => c.json({ source: addTap(library, c.req.valid('json').source.trim(), settings).source }, 201));

  route(app, 'delete', '/taps', 'Forget a tap', {
    query: Tap,
    responses: { 204: { description: 'Its skills stay installed' } },
  }).handle((c) => {
    removeTap(library, c.req.valid('query').source, settings);
    return c.body(null, 204);
  });

  route(app, 'get', '/taps/skills', 'List what the taps offer', {
    query: z.object({ source: z.string().optional().describe('Only this tap, or clawhub') }),
    responses: { 200: json(Offers, 'A tap that is down gives a warning') },
  }).handle(async (c) => {
    const { source } = c.req.valid('query');
    // Another site can cause a GET, and must not choose what git is pointed at.
    const known = source === 'clawhub' || listTaps(library).some((tap) => tap.source === source);
    if (source && !known) throw new RayError('not_found', `${source} is not a tap. Add it first.`);
    const asked = source === 'clawhub' ? settings : { ...settings, clawHubUrl: '' };
    const { skills, warnings } = await browseSkills(library, { settings: asked, source });
    const names = new Set(library.list().map(({ name }) => name));
    return c.json({ skills: skills.map((skill) => ({ ...skill, installed: names.has(skill.name) })), warnings }, 200);
  });
}
