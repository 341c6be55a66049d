import { RayError } from '../../base/error.js';
import { stemOf } from '../../language/states/state-names.js';
import { didYouMean } from '../../language/states/suggest.js';
import { parseTags } from '../../language/tags/parse-tags.js';
import type { StepRequest } from '../../machine/step.js';
import type { StandIn } from '../../steps/context.js';
import { taskFolderOf } from '../../steps/paths.js';
import type { Case } from './case-file.js';
import type { Reply } from './case-schema.js';
import { writeFiles } from './scratch.js';

/** Gives a case's replies to the engine. Each agent has its own place in a list, since agents run in no fixed order. */
export class Replies {
  /** What the case was asked for and did not have. */
  readonly missing: Set<string> = new Set();
  private readonly replies: Map<string, { each?: Reply; turns?: Reply[] }>;
  private readonly turnsTaken: Map<string, number> = new Map();
  /** By key, the most that any agent took. */
  private readonly used: Map<string, number> = new Map();

  constructor(private readonly test: Case) {
    this.replies = new Map(Object.entries(test.replies ?? {}));
  }

  /** Undefined lets a script run. A prompt always gets a reply or a failure, so that no model is ever called. */
  outputFor(request: StepRequest, cwd: string, label: string, reminder: string | undefined): StandIn | undefined {
    const { agentId } = request;
    const keys = [`${label}@${agentId}`, `${stemOf(label)}@${agentId}`, label, stemOf(label)];
    const key = keys.find((each) => this.replies.has(each));
    if (key === undefined) {
      if (request.kind === 'script') return undefined;
      throw this.missingReply(['replies'], `the prompt ${label} has no reply. Add "${stemOf(label)}:" under replies.`);
    }
    const turn = this.turnsTaken.get(`${agentId} ${key}`) ?? 0;
    const { each, turns = [] } = this.replies.get(key) ?? {};
    const reply = each ?? turns[turn];
    if (!reply) {
      const why = reminder === undefined ? `${agentId} came to it again` : `the last was not accepted: ${reminder}`;
      throw this.missingReply(
        ['replies', key],
        `${label} needs reply ${turn + 1}, and its list has ${turn}, but ${why}`,
      );
    }
    this.turnsTaken.set(`${agentId} ${key}`, turn + 1);
    this.used.set(key, Math.max(turn + 1, this.used.get(key) ?? 0));
    writeFiles(cwd, reply.files);
    writeFiles(taskFolderOf(request.runId, request, request.task), reply.task_files);
    if (reply.fail !== undefined) return { failure: `${label}: ${reply.fail}` };
    const emitted = emittedBy(reply);
    if (emitted && request.kind !== 'script')
      throw this.missingReply(['replies', key], `${label} is a prompt, and only a script can have emit or set.`);
    return { text: reply.text ?? JSON.stringify(reply.json) ?? '', emitted };
  }

  /** A reply that nothing took means that the case does not test what its author thinks. */
  unused(visited: string[]): { message: string; misspelt?: boolean }[] {
    return [...this.replies].flatMap(([key, { turns }]) => {
      const used = this.used.get(key) ?? 0;
      if (used >= (turns?.length ?? 1)) return [];
      if (used > 0)
        return {
          message: this.test.at(['replies', key, used], `${key} took ${used} of its ${turns?.length} replies.`),
        };
      const others = visited.filter((label) => stemOf(label) !== stemOf(key));
      const hint = didYouMean(key, others);
      return {
        message: this.test.at(['replies', key], `no step took the reply for ${key}.${hint}`),
        misspelt: hint !== '',
      };
    });
  }

  private missingReply(path: string[], message: string): RayError {
    this.missing.add(this.test.at(path, message));
    return new RayError('invalid', message);
  }
}

/** The lines that `ray emit` would have written. */
function emittedBy({ emit = '', set = {} }: Reply): string | undefined {
  const tags = parseTags(emit).tags.map(({ name, attributes, body }) => ({ name, attributes, body }));
  const values = Object.entries(set).map(([name, value]) => ({ set: name, value }));
  return [...tags, ...values].map((item) => JSON.stringify(item)).join('\n') || undefined;
}
