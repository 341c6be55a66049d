import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, RayError } from '../../base/error.js';
import type { Ending } from '../../process/supervisor.js';
import { describeEnding } from '../../process/supervisor.js';
import type { Launched, ServiceDefinition } from './definition.js';
import { launch } from './launch.js';
import { BadReply, type Reply, readResult, readSchema, type ServiceSchema, send } from './protocol.js';
import { Log } from './secrets.js';

/** A `url:` should be up already, so it gets only the time for a restart. */
const URL_START_MS = 5000;
/** A dying process drops its connections first, so wait this long for its exit and its last output. */
const EXIT_WAIT_MS = 1000;
const HOMEPAGE_HINT = 'If its url is only a page about the skill, rename that key to homepage.';

/** One copy of a service, from its start to its end. Every failure is a RayError with the skill's name and log. */
export class Instance {
  readonly ready: Promise<ServiceSchema>;
  state: 'starting' | 'ready' | 'dead' = 'starting';
  calls = 0;
  private readonly log: Log;
  private readonly launched: Promise<Launched>;
  private ending?: Ending;
  private stopped?: Promise<void>;

  constructor(private readonly definition: ServiceDefinition) {
    this.log = new Log(definition.secrets);
    this.launched = launch(definition, this.log);
    this.ready = this.waitUntilReady();
    this.ready.catch(() => this.stop());
  }

  async call(tool: string, params: unknown, signal: AbortSignal): Promise<{ result: string } | { error: string }> {
    const { secrets, options } = this.definition;
    const timeout = AbortSignal.timeout(options.callMs);
    this.calls += 1;
    try {
      const reply = await this.request('execute', AbortSignal.any([signal, timeout]), JSON.stringify({ tool, params }));
      return readResult(reply, secrets);
    } catch (error) {
      if (signal.aborted) throw error;
      if (error instanceof BadReply) throw this.fault(error.message);
      this.state = 'dead';
      const { ended } = await this.launched;
      if (ended && !timeout.aborted) await Promise.race([ended, sleep(EXIT_WAIT_MS)]);
      const fault = timeout.aborted
        ? this.fault(`did not answer ${tool} within ${options.callMs / 1000} s (the setting service_call_timeout).`)
        : this.fault(`${this.ending ? describe(this.ending) : `broke off (${messageOf(error)})`} during ${tool}.`);
      void this.stop();
      throw fault;
    } finally {
      this.calls -= 1;
    }
  }

  /** Never rejects. */
  stop(): Promise<void> {
    this.state = 'dead';
    this.stopped ??= this.launched.then((launched) => launched.stop()).catch(() => {});
    return this.stopped;
  }

  private async waitUntilReady(): Promise<ServiceSchema> {
    const { secrets, options } = this.definition;
    const launched = await this.launched;
    void launched.ended?.then((ending) => {
      this.ending = ending;
      return this.stop();
    });
    const limitMs = launched.ended ? options.startMs : Math.min(options.startMs, URL_START_MS);
    const deadline = AbortSignal.timeout(limitMs);
    let last = 'no reply';
    for (let pause = 10; !deadline.aborted && this.state === 'starting'; pause = Math.min(pause * 1.5, 250)) {
      try {
        const reply = await this.request('schema', deadline);
        // What a proxy, or a service that is still loading, answers.
        if ([502, 503, 504].includes(reply.status)) throw new Error(`HTTP ${reply.status}`);
        const schema = readSchema(reply, secrets);
        if (this.state !== 'starting') break;
        launched.started?.();
        this.state = 'ready';
        return schema;
      } catch (error) {
        if (error instanceof BadReply)
          throw this.fault(launched.ended ? error.message : `${error.message} ${HOMEPAGE_HINT}`);
        if (!deadline.aborted) last = messageOf(error) || 'no connection';
      }
      await sleep(pause);
    }
    if (this.ending) throw this.fault(`${describe(this.ending)} before it was ready.`);
    const advice = launched.ended
      ? 'It must answer GET /schema on $PORT, and in a container on every address. If it is only slow, raise the setting service_start_timeout.'
      : 'Start it, or correct its url.';
    throw this.fault(`was not ready within ${limitMs / 1000} s (${last}). ${advice}`);
  }

  private async request(path: string, signal: AbortSignal, body?: string): Promise<Reply> {
    const url = new URL((await this.launched).url);
    url.pathname = `${url.pathname.replace(/\/$/, '')}/${path}`;
    return send(url, { body, signal, token: this.definition.secrets.values.SERVICE_TOKEN });
  }

  private fault(cause: string): RayError {
    const tail = this.log.tail() && `\nThe end of its log:\n${this.log.tail()}`;
    return new RayError('unavailable', `the service ${this.definition.skill.name} ${cause}${tail}`);
  }
}

function describe(ending: Ending): string {
  return ending.how === 'not-started' ? `failed (${ending.message})` : describeEnding(ending, 'was stopped');
}
