// A program written against version 0.1, which must always compile: .ci/check-install checks it against the installed
// types. It is never run. Never edit it to suit a change; a later version's additions get a file of their own.
import {
  type AgentView,
  type AnswerOptions,
  type AskItem,
  type Asking,
  type AskView,
  type Attachment,
  type CallOptions,
  type Completed,
  type ErrorCode,
  type Failed,
  type HistoryItem,
  type JournalEntry,
  type OpenAsk,
  Ray,
  RayError,
  type RayOptions,
  type Report,
  type RunItem,
  type RunView,
  type Settings,
  type StartOptions,
  type StepItem,
} from 'ray-workflows';

/** Each of these compiles only if all its arguments have the type that it names. */
declare function text(...values: string[]): void;
declare function count(...values: number[]): void;
declare function optional<Type>(...values: (NoInfer<Type> | undefined)[]): void;
declare function is<Type>(...values: NoInfer<Type>[]): void;

type Failure = { code: string; message: string };
type StoredFile = { name: string; size: number; sha256: string };

const settings: Settings = {
  budgetUsd: 5,
  onAsk: 'pause',
  askGraceMs: 0,
  maxParallel: 2,
  skipPermissions: false,
  wait: true,
  transcripts: true,
  backend: 'claude',
  model: 'sonnet',
  effort: 'low',
  timeoutS: 60,
  label: 'nightly',
};
is<Settings['onAsk']>('pause', 'reject', 'prompt');
is<RayOptions['via']>('cli', 'daemon', 'library');

const rayOptions: RayOptions = { stateDir: 'state', via: 'library', onWarning: (message) => text(message) };
const start: StartOptions = {
  workflow: 'w',
  input: 'text',
  cwd: '.',
  workingDirectory: '.',
  environment: { NAME: 'value' },
  runId: 'run',
  pin: true,
  continueSession: false,
  labels: { team: 'a' },
  settings,
};
const attachment: Attachment = { path: 'a.pdf', name: 'b.pdf', slot: 'bill', contentType: 'application/pdf' };
const answer: AnswerOptions = {
  text: 'yes',
  askId: 'ask',
  files: [attachment, { path: 'c' }],
  limits: { maxCount: 1, maxSize: 2, maxTotalSize: 3 },
  sentAt: 0,
  by: 'me',
  via: 'chat',
  settings: { budgetUsd: 9 },
};
const { signal } = new AbortController();
const call: CallOptions = {
  signal,
  onHandOver: () => {},
  shows: (run, verdict) => run.asks.size > 0 && verdict.kind !== 'refused',
  onEvent(entry, run) {
    readEvent(entry);
    text(run.id, run.setup.workflow, run.roots.project, ...run.agents.keys());
    count(run.costUsd, run.steps, run.seq, run.settings.budgetUsd);
  },
};

export async function useMethods(): Promise<void> {
  const ray = new Ray(rayOptions);
  is<Ray>(new Ray(), new Ray({}), new Ray({ engine: ray.engine }));
  text(ray.places.state, ray.places.data, ray.places.config, ray.places.cache);
  const plan = await ray.plan(start);
  text(plan.runId, plan.roots.project, plan.setup.workflowId, ...plan.warnings);
  is<Settings>(plan.settings);
  is<Report>(await ray.start({ workflow: 'w' }), await ray.start(start, call), await ray.start(plan));
  is<Report>(await ray.answer('run', { text: 'yes' }), await ray.answer('run', answer, call));
  is<Report>(await ray.resume('run'), await ray.resume('run', { model: 'opus' }, call));
  is<Promise<void>>(ray.cancel('run'), ray.cancel('run', 'me'), ray.export('run', 'run.zip'));
  text(await ray.rewind('run', '2'), await ray.import('run.zip'), await ray.import('run.zip', '.'));
  text(...(await ray.gc()), ...(await ray.gc({ runIds: ['run'], olderThanMs: 1, failed: true, dryRun: true })));
  is<RunView>(await ray.inspect('run'), ...(await ray.list()));
  is<OpenAsk[]>(await ray.asks(), await ray.asks('run'));
  is<HistoryItem[]>(await ray.history('run'));
  is<AsyncGenerator<JournalEntry>>(ray.events('run'), ray.events('run', { after: 3, signal }));
  text(...(await ray.engine.ids()), (await ray.engine.state('run')).id);
  await ray.engine.close();
}

export function useErrors(error: unknown): void {
  is<ErrorCode>('usage', 'not_found', 'invalid', 'conflict', 'limit', 'damaged', 'unavailable');
  is<Error>(new RayError('usage', 'message'), new RayError('invalid', 'message', { cause: error }));
  if (error instanceof RayError) is<{ code: ErrorCode; name: string; message: string }>(error);
}

/** A report is one of the protocol's exit codes, so this union cannot grow. */
export function readReport(report: Report): 0 | 1 | 2 {
  text(report.run_id);
  switch (report.status) {
    case 'asking':
      is<Asking>(report);
      text(report.workflow, report.resume);
      count(report.pending_count);
      is<AskView>(report.asking, ...(report.pending ?? []));
      optional<string>(report.error);
      optional<{ agent_id: string; state: string; error: Failure }[]>(report.failed);
      return 2;
    case 'completed':
      is<Completed>(report);
      text(report.result);
      count(report.cost_usd);
      return 0;
    case 'failed':
    case 'cancelled':
      is<Failed>(report);
      is<Failure>(report.error);
      count(report.cost_usd);
      return 1;
  }
}

export function readAsk(ask: AskView, open: OpenAsk): void {
  is<AskView>(open);
  text(open.run_id, open.workflow_id, open.created_at, ask.ask_id, ask.agent_id, ask.prompt);
  optional<string>(ask.timeout_at, ask.options?.[0], JSON.stringify(ask.schema));
  optional<(StoredFile & { path: string })[]>(ask.files);
  const { uploads } = ask;
  if (uploads?.mode === 'slot') is<{ name: string; mime: string[] }[]>(uploads.slots);
  if (uploads?.mode === 'bucket') {
    count(uploads.max_count, uploads.max_size_per_file, uploads.max_total_size);
    text(...uploads.mime);
  }
}

export function readRun(run: RunView, agent: AgentView): void {
  is<RunView['status']>('running', 'asking', 'completed', 'failed', 'cancelled');
  text(run.run_id, run.workflow_id, run.status, run.current_state, run.started_at, run.updated_at);
  count(run.cost_usd, run.budget_usd, run.elapsed_seconds, run.open_asks);
  is<AgentView[]>(run.agents);
  is<AgentView['status']>('ready', 'running', 'asking', 'waiting', 'joining', 'failed', 'ended');
  text(agent.id, agent.current_state, agent.status, agent.scope);
  optional<string>(run.label, run.rewound_from, run.result, agent.session_id);
  optional<Failure>(run.error, agent.error);
}

export function readHistory(item: HistoryItem): void {
  text(item.type, item.at, item.outcome);
  if (item.type === 'step') {
    is<StepItem>(item);
    is<StepItem['kind']>('prompt', 'script');
    is<StepItem['outcome']>('running', 'finished', 'continued', 'suspended', 'failed', 'interrupted');
    text(item.step_id, item.agent_id, item.scope, item.state, item.kind);
    count(item.cost_usd, item.duration_ms ?? 0);
    optional<string>(item.transition?.tag, item.transition?.target, item.output, item.error);
    optional<string[]>(item.transition?.forks, item.skills);
    optional<boolean>(item.output_truncated);
  }
  if (item.type === 'ask') {
    is<AskItem>(item);
    is<AskItem['outcome']>('open', 'answered', 'expired', 'cancelled');
    is<AskItem['files'][number]['source']>('display', 'upload');
    text(item.ask_id, item.agent_id, item.prompt);
    is<StoredFile[]>(item.files);
    optional<string>(item.next_state, item.closed_at, item.answer, item.by, item.via, item.files[0]?.content_type);
  }
  if (item.type === 'run') {
    is<RunItem>(item);
    is<RunItem['outcome']>('started', 'completed', 'failed', 'cancelled', 'rewound');
    optional<string>(item.detail, item.by, item.via);
  }
}

function readEvent(entry: JournalEntry): void {
  count(entry.seq, entry.at);
  switch (entry.type) {
    case 'run_started': {
      const { setup } = entry;
      count(entry.format);
      text(entry.runId, entry.pace, entry.roots.project, entry.roots.workflow);
      text(
        setup.workflowId,
        setup.workflow,
        setup.origin,
        setup.scope,
        setup.state,
        setup.cwd,
        setup.taskFolderPattern,
      );
      is<Record<string, string>>(setup.labels, setup.environment, setup.givenEnvironment);
      is<boolean>(setup.continueLatest);
      optional<string>(setup.startedFrom, setup.unsetAtStart?.[0], setup.backend?.name, JSON.stringify(setup.input));
      is<Settings>(entry.settings);
      break;
    }
    case 'run_resumed':
      is<{ settings: Partial<Settings>; pace: string; work: boolean }>(entry);
      break;
    case 'run_moved':
      text(entry.roots.project, entry.roots.workflow);
      break;
    case 'run_rewound':
      text(entry.runId, entry.from, entry.to);
      break;
    case 'run_completed':
      break;
    case 'run_failed':
      is<Failure>(entry.failure);
      break;
    case 'run_cancelled':
      text(entry.by, entry.via);
      break;
    case 'step_started':
      text(entry.agentId, entry.stepId, entry.scope, entry.state, entry.kind);
      break;
    case 'step_finished':
      text(entry.agentId, entry.stepId, entry.move.tag);
      count(entry.workers.length, entry.costUsd ?? 0);
      optional<string>(entry.askId, entry.backend, entry.hash, entry.skills?.[0], JSON.stringify(entry.output));
      optional<{ backend: string; id: string; at?: string }>(entry.conversation);
      break;
    case 'step_continued':
      text(entry.agentId, entry.stepId, entry.sequel.type);
      optional<string>(entry.problem, entry.conversation?.id);
      break;
    case 'step_suspended':
      text(entry.agentId, entry.stepId, entry.askId, JSON.stringify(entry.question.prompt));
      optional<string>(entry.question.next, entry.question.timeoutNext, entry.question.options?.[0]);
      break;
    case 'step_failed':
      is<Failure>(entry.failure);
      optional<number>(entry.retryAt);
      optional<boolean>(entry.counted);
      optional<string>(entry.stepId, entry.kept?.type);
      break;
    case 'step_interrupted':
      text(entry.agentId, entry.stepId);
      break;
    case 'wait_ended':
      text(entry.agentId);
      break;
    case 'ask_shown':
      text(entry.askId);
      break;
    case 'ask_answered':
      text(entry.askId, entry.agentId, entry.by, entry.via, JSON.stringify(entry.answer));
      is<StoredFile[]>(entry.files);
      break;
    case 'ask_expired':
      text(entry.askId, entry.agentId);
      break;
    case 'ask_reopened':
      text(entry.askId, entry.agentId, entry.expiredId);
      is<StoredFile[]>(entry.question.files);
      break;
    case 'note':
      is<typeof entry.kind>('print', 'text', 'tool', 'notice');
      text(entry.kind, entry.text);
      optional<string>(entry.agentId, entry.tool);
      break;
  }
}
