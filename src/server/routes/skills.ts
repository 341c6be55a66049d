import * as z from 'zod';
import { createSkill, editSkill, FieldErrors } from '../../skills/edit/edit.js';
import { uninstallSkill } from '../../skills/library/manage.js';
import { factNames } from '../../skills/routines/facts.js';
import { FieldsRefused, NewSkill, Routines, Skill, SkillDetail, SkillEdit, SkillParams } from '../api/skills.js';
import type { Daemon } from '../daemon.js';
import { type App, ERRORS, json } from '../http/route.js';
import { scheduleOf } from '../skills/schedule.js';
import { exportsOf, viewDetail, viewSkill } from '../skills/views.js';

export function skillRoutes(app: App, daemon: Daemon): void {
  const schedule = scheduleOf(daemon);
  const { library, settings } = schedule.context;
  const list = (): Skill[] => library.list().map((skill) => viewSkill(daemon, skill));
  const listing = { 200: json(z.array(Skill), 'Sorted by name') };
  const request = { params: SkillParams };
  const refusals = { 400: json(FieldsRefused, 'The file is as it was'), ...ERRORS };

  app.openapi({ method: 'get', path: '/skills', summary: 'List the skills', responses: listing }, (c) =>
    c.json(list(), 200),
  );

  app.openapi(
    {
      method: 'post',
      path: '/skills/rescan',
      summary: 'Have the scheduler look at the disk again',
      responses: listing,
    },
    (c) => {
      schedule.wake();
      return c.json(list(), 200);
    },
  );

  app.openapi(
    {
      method: 'post',
      path: '/skills',
      summary: "Create a playbook in the user's library",
      request: { body: { ...json(NewSkill, 'The skill'), required: true } },
      responses: { 201: json(SkillDetail, 'It is not enabled yet'), ...refusals },
    },
    async (c) => {
      const { name, ...edit } = c.req.valid('json');
      const refusal = refusalOf(() => createSkill(library, name, edit, settings));
      return refusal ? c.json(refusal, 400) : c.json(await viewDetail(daemon, library.get(name)), 201);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/skills/{name}',
      summary: 'Show a skill',
      request,
      responses: { 200: json(SkillDetail, 'The skill'), ...ERRORS },
    },
    async (c) => c.json(await viewDetail(daemon, library.get(c.req.valid('param').name)), 200),
  );

  app.openapi(
    {
      method: 'patch',
      path: '/skills/{name}',
      summary: "Edit a skill's file, keeping its comments and other keys",
      request: { ...request, body: { ...json(SkillEdit, 'What is left out stays as it is'), required: true } },
      responses: { 200: json(SkillDetail, 'The skill'), ...refusals },
    },
    async (c) => {
      const skill = library.get(c.req.valid('param').name);
      const edit = c.req.valid('json');
      const form = edit.settings && (await exportsOf(daemon, skill))?.configFields;
      const refusal = refusalOf(() => editSkill(skill, edit, settings, form));
      if (refusal) return c.json(refusal, 400);
      schedule.clearSkipReason(skill);
      return c.json(await viewDetail(daemon, library.get(skill.name)), 200);
    },
  );

  app.openapi(
    {
      method: 'delete',
      path: '/skills/{name}',
      summary: "Remove a skill from the user's library",
      request,
      responses: { 204: { description: 'Its memory and data stay' }, ...ERRORS },
    },
    (c) => {
      uninstallSkill(library, c.req.valid('param').name);
      return c.body(null, 204);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/routines',
      summary: 'Show what all routines share',
      responses: { 200: json(Routines, "The settings, and today's spending") },
    },
    async (c) => {
      const shared = {
        time_zone: settings.timeZone,
        windows: Object.fromEntries(settings.windows),
        facts: factNames(settings),
      };
      const spent = await schedule.scheduler.starter.spentToday();
      return c.json({ ...shared, daily_budget_usd: settings.dailyBudgetUsd, spent_today_usd: spent }, 200);
    },
  );
}

function refusalOf(save: () => unknown): FieldsRefused | undefined {
  try {
    save();
    return undefined;
  } catch (error) {
    if (error instanceof FieldErrors) return { error: error.message, fields: error.fields };
    throw error;
  }
}
