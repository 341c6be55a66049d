import { setTimeout } from 'node:timers/promises';
import { inputRequired, inputResponse } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { messageOf, RayError } from '../base/error.js';
import { linkTo } from '../runner/notify/link.js';
import { viewAsk } from '../runner/views/asks.js';
import { type Asking, reportOn, whyNotApplied } from '../runner/views/report.js';
import { type Call, type Outcome, resultOf } from './call.js';
import { answerFrom, type Form, type FormReply, formFor } from './form.js';
import { modelMayAnswer, type Watched } from './host.js';
import { waitForRun } from './wait.js';

/** The SDK's client ends a call with an error after ten forms. */
const MAX_ROUNDS = 7;
const FORM_TIMEOUT_MS: number = 24 * 3600 * 1000;

/** Travels with a form and comes back with it. It needs no signature: a client can fill in any form as it likes. */
const formState = z.object({ runId: z.string(), askId: z.string(), flat: z.boolean(), round: z.number() });
type FormState = z.output<typeof formState>;

/** Waits for a run, reporting what follows entry `after`. Ends in its result, or puts its question to someone. */
export async function waitAndReport(call: Call, watched: Watched, after: number): Promise<Outcome> {
  await waitForRun(call, watched, after);
  const { runId, verdict } = watched;
  const run = await call.host.engine.state(runId);
  if (!run.ending && run.asks.size === 0 && !whyNotApplied(verdict)) {
    const next = 'It is not finished. Call ray_resume with this run_id to wait for it.';
    return resultOf({ status: 'running', run_id: runId, cost_usd: run.costUsd, next });
  }
  const report = reportOn({ run, verdict, interrupted: false }, call.host.engine.blobs(runId));
  if (report.status === 'failed' && report.error.code === 'budget_spent') {
    return resultOf({ ...report, next: 'No tool raises a budget. Ask the user whether they want to.' }, true);
  }
  if (report.status !== 'asking') return resultOf(report, report.status !== 'completed');
  if (!call.elicits || report.asking.uploads) return askingResult(call, report, howToAnswer(call, report));
  if (call.round >= MAX_ROUNDS) return askingResult(call, report, 'Call ray_resume to put this question to the user.');

  const { flat, ...form } = formFor(report);
  const state: FormState = { runId, askId: report.asking.ask_id, flat, round: call.round + 1 };
  if (call.legacy) return sendForm(call, form, state);
  return inputRequired({ inputRequests: { answer: inputRequired.elicit(form) }, requestState: JSON.stringify(state) });
}

export async function answer(
  call: Call,
  runId: string,
  given: { askId: string; text: string; by: string },
): Promise<Outcome> {
  const { seq } = await call.host.engine.state(runId);
  return waitAndReport(call, await call.host.resume(runId, { answer: { ...given, via: 'mcp' }, retry: false }), seq);
}

export function continueAfterForm(call: Call, state: string): Promise<Outcome> {
  const response = inputResponse(call.request.inputResponses, 'answer');
  return takeForm(call, readState(state), response.kind === 'elicit' ? response : {});
}

/** The SDK could send it, but would report a failed form as a bare error, from which no model learns the run's id. */
async function sendForm(call: Call, form: Omit<Form, 'flat'>, state: FormState): Promise<Outcome> {
  const { send, signal } = call.request;
  const replied = send(
    { method: 'elicitation/create', params: { mode: 'form', ...form } },
    { timeout: FORM_TIMEOUT_MS, signal },
  ).catch((error): FormReply => ({ failure: messageOf(error) }));
  const left = Math.max(0, Math.min(call.deadline - Date.now(), FORM_TIMEOUT_MS));
  const timer = new AbortController();
  const reply = await Promise.race([replied, setTimeout(left, undefined, { signal: timer.signal })]);
  timer.abort();
  // No call is left to hear of a refusal. The ask then stays open, and the next call shows it.
  if (!reply) replied.then((late) => takeLateForm(call, state, late)).catch(() => {});
  return takeForm(call, state, reply);
}

/** The user may still be typing when the call has to end. */
async function takeLateForm(call: Call, { runId, askId, flat }: FormState, reply: FormReply): Promise<void> {
  const text = answerFrom(reply, flat);
  if (text === undefined) return;
  await call.host.resume(runId, { answer: { askId, text, by: userOf(call), via: 'mcp' }, retry: false });
}

function userOf({ client }: Call): string {
  return `the user of ${client}`;
}

function whyUnanswered(reply: FormReply | undefined): string {
  if (!reply) return 'has no answer yet (one given there later still counts, and ray_status shows it)';
  return reply.failure === undefined ? 'was closed without an answer' : `failed (${reply.failure})`;
}

async function takeForm(first: Call, { runId, askId, flat, round }: FormState, reply?: FormReply): Promise<Outcome> {
  const call = { ...first, round };
  const text = reply && answerFrom(reply, flat);
  if (text !== undefined) return answer(call, runId, { askId, text, by: userOf(call) });

  // Closing a form is no answer, and never stands for "no".
  const run = await call.host.engine.state(runId);
  const ask = run.asks.get(askId);
  if (!ask) return waitAndReport(call, { runId, verdict: { kind: 'none' } }, run.seq);
  const asking = viewAsk(run, ask, call.host.engine.blobs(runId));
  const report = { status: 'asking', run_id: runId, workflow: run.setup.workflow, asking } as const;
  const next = `The form ${whyUnanswered(reply)}, so the question is still open. ${howToAnswer(call, report)}`;
  return askingResult(call, { ...report, pending_count: run.asks.size - 1 }, next);
}

function readState(state: string): FormState {
  try {
    return formState.parse(JSON.parse(state));
  } catch {
    throw new RayError('usage', 'requestState is not one that ray sent. Call ray_resume to be asked again.');
  }
}

/** The CLI's `resume` line is left out, as a model with a shell would take it for its cue. */
function askingResult({ host }: Call, report: Omit<Asking, 'resume'>, next: string): Outcome {
  const url = linkTo(host.stateDir, host.config, report.run_id, report.asking.ask_id);
  return resultOf({ ...report, resume: undefined, url, next });
}

function howToAnswer({ host }: Call, { asking }: Pick<Asking, 'asking'>): string {
  if (modelMayAnswer(host) && !asking.uploads) {
    return 'Put asking.prompt to the user, then call ray_answer with run_id, asking.ask_id and what they said. Do not answer for them.';
  }
  const reason = asking.uploads
    ? 'This question takes files, which these tools cannot carry.'
    : 'Only a person may answer.';
  return `${reason} Ask the user to answer at url (it needs "ray serve") or in their own terminal. Call ray_resume once they have.`;
}
