import { existsSync } from 'node:fs';
import type { Backend, Fault, Turn, TurnEvent } from '../../agents/backend.js';
import { BACKEND_NAMES, backendName, loadBackend } from '../../agents/registry.js';
import { RayError } from '../../base/error.js';
import { fillTemplate } from '../../base/template.js';
import { parsePromptState, type StateSettings } from '../../language/states/prompt-state.js';
import { createPrintReader } from '../../language/tags/prints.js';
import type { Checkpoint, Conversation } from '../../machine/agent.js';
import type { StepFault, StepOutcome } from '../../machine/step.js';
import { placeOf } from '../../workflow/scope/scope.js';
import { DEFAULT_TIMEOUT_S, type Step } from '../context.js';
import { stepEnvironment } from '../environment.js';
import { failed } from '../failure.js';
import { taskFolderOf } from '../paths.js';
import type { Declarations } from '../skills/declarations.js';
import { keepOutput, outcomeFromOutput, retryKept } from '../transition/outcome.js';
import { variablesOf } from '../variables.js';

const FAULTS: Record<Exclude<Fault['kind'], 'interrupted'>, Omit<StepFault, 'message'>> = {
  transient: { code: 'agent_failed', retry: 'back-off' },
  'usage-limit': { code: 'usage_limit', retry: 'usage-limit' },
  timeout: { code: 'timeout' },
  permanent: { code: 'agent_failed' },
  budget: { code: 'budget_spent' },
  'conversation-gone': { code: 'conversation_gone' },
};

const CARRY_ON =
  'You were stopped before you had finished. Carry on from where you were, and do not repeat what is done.';

interface TurnPlan {
  body: string;
  settings: StateSettings;
  declarations?: Declarations;
  backend: Backend;
  from?: Conversation;
}

export async function runPrompt(step: Step): Promise<StepOutcome> {
  const { request, context, scope } = step;
  const { settings: own, body } = readState(step);
  const kept = await retryKept(step, own);
  if (kept) return kept;
  const text = context.standIn?.(request);
  if (text !== undefined) return outcomeFromOutput(step, { text }, own);

  const declares = own.skills || own.agent || scope.manifest().skills;
  const declarations = declares
    ? (await import('../skills/declarations.js')).declarationsOf(scope, request.state, own)
    : undefined;
  const settings = declarations?.settings ?? own;
  const backend = await chooseBackend(step, settings);
  const from = conversationFor(step, backend);
  const outcome = await takeTurn(step, { body, settings, declarations, backend, from });
  if (outcome.type !== 'failed' || outcome.fault.code !== 'conversation_gone') return outcome;
  if (!request.settings.newConversation) {
    const wayOut = 'Or resume with --new-conversation, to go on without what was said before.';
    return { ...outcome, fault: { ...outcome.fault, message: `${outcome.fault.message} ${wayOut}` } };
  }
  context.onNote({ kind: 'notice', text: `${request.state}: its conversation is gone, so a new one starts.` });
  return takeTurn(step, { body, settings, declarations, backend });
}

async function takeTurn(step: Step, { body, settings, declarations, backend, from }: TurnPlan): Promise<StepOutcome> {
  const { request, context, scope, hash } = step;
  const { prompt, continues } = promptFor(step, body, backend.keepsConversation && from !== undefined);
  const rewound = rewindNotice(step, from);
  const told = rewound.told ?? (from === 'latest' ? undefined : from?.told);
  const turn = { ...turnFor(step, settings, backend), prompt: context.secrets.mask(prompt + rewound.text), from };
  const occasion = { backend, told, continues };
  const skillContext =
    declarations && (await (await import('../skills/gather.js')).gatherSkills(step, declarations, occasion));
  const result = await (skillContext ? skillContext.runTurn(backend, turn) : backend.runTurn(turn));
  const record = { backend: backend.name, costUsd: result.costUsd, hash, skills: skillContext?.sent };
  if (result.ok) {
    const { text, messages, checkpoint = { backend: backend.name, id: '' } } = result;
    const conversation = { ...checkpoint, told: skillContext?.told ?? told };
    const reply = messages.length > 1 ? keepOutput(step, messages.join('\n\n')) : undefined;
    if (!skillContext?.question)
      return outcomeFromOutput(step, { text, messages, conversation, record: { ...record, reply } }, settings);
    const output = context.blobs.putText(text);
    return { type: 'suspended', question: skillContext.question, conversation, record: { ...record, reply, output } };
  }
  const { kind, message, resetsAt, checkpoint, messages = [] } = result.fault;
  if (kind === 'interrupted' && context.signal.aborted) return { type: 'interrupted', record };
  if (kind === 'budget' && checkpoint && result.costUsd) {
    const conversation = { ...checkpoint, told: skillContext?.told ?? told };
    const reply = keepOutput(step, messages.join('\n\n'));
    return { type: 'cut-off', followUp: CARRY_ON, conversation, record: { ...record, reply } };
  }
  const fault = FAULTS[kind === 'interrupted' ? 'transient' : kind];
  return failed({ ...fault, message: `${scope.describe(request.state)}: ${message}`, resetsAt }, record);
}

/** A conversation from before a rewind remembers the old run's task folder. It is told of the new one once. */
function rewindNotice({ request, taskFolder }: Step, from?: Conversation): { text: string; told?: Checkpoint['told'] } {
  if (!request.ancestors) return { text: '' };
  const before = typeof from === 'object' ? from : undefined;
  const news = `\n\nYour task folder has moved to ${taskFolder}, with its files. Use it in place of any earlier one.`;
  const text = before && before.told?.run !== request.runId ? news : '';
  return { text, told: { ...before?.told, run: request.runId } };
}

function readState({ request, context, scope, source }: Step): { settings: StateSettings; body: string } {
  const state = parsePromptState(source);
  for (const { severity, line, message } of state.problems) {
    const text = `${placeOf(scope, request.state, line)}: ${message}`;
    if (severity === 'error') throw new RayError('invalid', text);
    if (!request.sequel) context.onNote({ kind: 'notice', text });
  }
  return state;
}

async function chooseBackend(step: Step, settings: StateSettings): Promise<Backend> {
  const file = step.scope.describe(step.request.state);
  const spelling = settings.backend?.name ?? step.request.backend?.name ?? step.request.settings.backend;
  const name = backendName(spelling);
  if (!name) throw new RayError('invalid', `${file}: no backend named ${spelling}. Use ${BACKEND_NAMES.join(', ')}.`);
  const backend = await loadBackend(name);
  const problem = backend.checkOptions(optionsFor(step, settings, name));
  if (problem) throw new RayError('invalid', `${file}: ${problem}`);
  return backend;
}

function optionsFor({ request }: Step, settings: StateSettings, name: string): Record<string, unknown> {
  const layers = [request.setup.backend, request.backend].filter((layer) => layer && backendName(layer.name) === name);
  return Object.assign({}, ...layers.map((layer) => layer?.options), settings.backend?.options);
}

function conversationFor({ request, context }: Step, backend: Backend): Conversation | undefined {
  const { conversation, state } = request;
  if (conversation === undefined || conversation === 'latest') return conversation;
  if (conversation.backend === backend.name) return backend.keepsConversation ? conversation : undefined;
  const text = `${state}: the backend changes from ${conversation.backend} to ${backend.name}, so a new conversation starts.`;
  context.onNote({ kind: 'notice', text });
  return undefined;
}

/** A further turn sends only what is new, unless the backend has no memory of the task. */
function promptFor(step: Step, body: string, remembers: boolean): { prompt: string; continues: boolean } {
  const { sequel } = step.request;
  const task = (): string => fillTemplate(body, variablesOf(step));
  if (sequel?.type !== 'reminder' && sequel?.type !== 'follow-up') return { prompt: task(), continues: false };
  const text = step.context.blobs.getText(sequel.text);
  return { prompt: remembers ? text : `${task()}\n\n${text}`, continues: remembers };
}

function turnFor(step: Step, state: StateSettings, backend: Backend): Omit<Turn, 'prompt'> {
  const { request, context, cwd, taskFolder } = step;
  const run = request.settings;
  const earlier = request.ancestors?.map((id) => taskFolderOf(id, request, request.task));
  // The run's model names one of its own backend's, which another backend would not know.
  const own = backend.name === run.backend;
  return {
    cwd,
    env: stepEnvironment(step),
    model: state.model ?? ((own && run.model) || undefined),
    effort: state.effort ?? ((own && run.effort) || undefined),
    allowedTools: state.allowedTools,
    skipPermissions: run.skipPermissions,
    folders: [taskFolder],
    readOnlyFolders: earlier?.filter((folder) => folder !== taskFolder && existsSync(folder)),
    budgetUsd: request.budgetUsd,
    toolServers: [],
    options: optionsFor(step, state, backend.name),
    idleMs: (state.timeoutS ?? run.timeoutS ?? DEFAULT_TIMEOUT_S) * 1000,
    signal: context.signal,
    supervisor: context.supervisor,
    onEvent: relayTo(step),
    onOutput: context.transcribe,
  };
}

function relayTo({ context, request }: Step): (event: TurnEvent) => void {
  const readPrints = createPrintReader((text) => context.onNote({ kind: 'print', text }));
  return (event: TurnEvent): void => {
    if (event.type === 'tool') context.onNote({ kind: 'tool', tool: event.name, text: event.detail });
    else if (event.type === 'notice') context.onNote({ kind: 'notice', text: `${request.state}: ${event.text}` });
    else {
      context.onNote({ kind: 'text', text: event.text });
      readPrints(event.text);
    }
  };
}
