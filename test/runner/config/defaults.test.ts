import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { modelMayAnswer } from '../../../src/mcp/runtime.js';
import { uploadLimits } from '../../../src/runner/answers/upload-limits.js';
import {
  DEFAULT_MCP_WAIT_S,
  DEFAULT_NOTIFY_RETRIES,
  DEFAULT_NOTIFY_TIMEOUT_S,
  DEFAULT_PORT,
} from '../../../src/runner/config/defaults.js';
import { initConfig } from '../../../src/runner/config/template.js';
import { sourcesFor } from '../../../src/runner/skills/library.js';
import { routinesFor } from '../../../src/runner/skills/routines.js';
import { settingsFor } from '../../../src/runner/start/settings.js';
import { DEFAULT_TIMEOUT_S } from '../../../src/steps/context.js';
import { DEFAULT_TASK_FOLDER } from '../../../src/steps/paths.js';
import { defaultManifest } from '../../../src/workflow/manifest/manifest.js';
import { repository, Sandbox } from '../../support/sandbox.js';

/** A default that no function gives out, read from where a folder of src/ applies it. */
function written(folder: string, pattern: RegExp): number {
  const root = join(repository, 'src', folder);
  const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'));
  return Number(pattern.exec(files.map((file) => readFileSync(join(root, file), 'utf8')).join('\n'))?.[1]);
}

test('each value in the template that is not marked as an example is the default in effect', () => {
  const template = readFileSync(initConfig(new Sandbox().project), 'utf8');
  const run = settingsFor({}, defaultManifest('w'), {});
  const [sources, routines, uploads] = [sourcesFor({}), routinesFor({}), uploadLimits({ mode: 'bucket' })];
  expect(parse(template.replace(/^# (?=\w+ = )(?!.*# example$)/gm, '')).raymond).toEqual({
    budget: run.budgetUsd,
    backend: run.backend,
    dangerously_skip_permissions: run.skipPermissions,
    timeout: run.timeoutS ?? DEFAULT_TIMEOUT_S,
    max_parallel: run.maxParallel,
    ask_grace: run.askGraceMs / 1000,
    no_wait: !run.wait,
    no_debug: !run.transcripts,
    verbose: false,
    task_folder_pattern: DEFAULT_TASK_FOLDER,
    serve: {
      port: DEFAULT_PORT,
      max_file_size: uploads.maxSize,
      max_total_size: uploads.maxTotalSize,
      max_file_count: uploads.maxCount,
    },
    notify: {
      events: ['ask', 'completed', 'failed'],
      retries: DEFAULT_NOTIFY_RETRIES,
      timeout: DEFAULT_NOTIFY_TIMEOUT_S,
    },
    mcp: { model_answers: modelMayAnswer({ config: {} }), wait: DEFAULT_MCP_WAIT_S },
    skills: {
      git_url: sources.gitUrl,
      clawhub_url: sources.clawHubUrl,
      max_zip_size: sources.maxZipBytes,
      timeout: sources.timeoutMs / 1000,
      max_prompt_size: written('runner', /MAX_PROMPT_BYTES = (\d+)/),
      service_start_timeout: written('runner', /SERVICE_START_S = (\d+)/),
      service_call_timeout: written('runner', /SERVICE_CALL_S = (\d+)/),
    },
    routines: {
      tick: routines.tickMs / 1000,
      daily_budget: routines.dailyBudgetUsd,
      windows: Object.fromEntries(routines.windows),
    },
  });
});
