import type { Argument, Command, Option } from 'commander';

export interface Suggestions {
  words: [word: string, description?: string][];
  /** Whether the shell should offer paths as well. */
  paths: boolean;
}

export interface Sources {
  runs(stateDir?: string): Promise<string[]>;
  asks(runId?: string, stateDir?: string): Promise<string[]>;
  agents(runId: string, stateDir?: string): Promise<string[]>;
  /** Those that the run has been in. */
  states(runId: string, stateDir?: string): Promise<string[]>;
  inputs(workflow: string): Promise<Suggestions['words']>;
}

interface Position {
  command: Command;
  /** The option whose value is being typed. */
  option?: Option;
  operands: string[];
  values: Map<string, string>;
}

/** The placeholders, such as `<dir>`, that stand for a path. */
const PATH_NAMES = /workflow|file|dir|folder|path|source|root|zip|archive|case/i;

/** What can stand in place of `current`, read from the definitions that parse the command line. */
export async function suggest(
  root: Command,
  before: string[],
  current: string,
  sources: Sources,
): Promise<Suggestions> {
  const [, flag, partial] = /^(--[^=]+)=(.*)$/s.exec(current) ?? [];
  const position = positionAfter(root, flag ? [...before, flag] : before);
  const typed = partial ?? current;
  const { words, paths } =
    flag && !position.option ? { words: [], paths: false } : await suggestionsAt(position, typed, sources);
  const fitting = words.filter(([word]) => word.startsWith(typed));
  return { words: fitting.map(([word, description]) => [flag ? `${flag}=${word}` : word, description]), paths };
}

function positionAfter(root: Command, words: string[]): Position {
  const position: Position = { command: root, operands: [], values: new Map() };
  for (const word of words) {
    const { command, option, operands, values } = position;
    if (option && !(option.variadic && word.startsWith('-'))) {
      const isFirst = !values.has(option.name());
      if (isFirst || !option.variadic) values.set(option.name(), word);
      // `--from RUN STEP` takes a second word.
      position.option = option.variadic && isFirst ? option : undefined;
    } else if (word.startsWith('-')) {
      const [, flag = word, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
      const named = command.options.find(({ long, short }) => long === flag || short === flag);
      position.option = undefined;
      if (named && value !== undefined) values.set(named.name(), value);
      else if (named?.required) position.option = named;
    } else {
      const verb = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (verb && operands.length === 0) position.command = verb;
      else operands.push(word);
    }
  }
  return position;
}

async function suggestionsAt(position: Position, typed: string, sources: Sources): Promise<Suggestions> {
  const { command, option, operands } = position;
  if (option && !(option.variadic && typed.startsWith('-')))
    return valuesOf(option, /<(.*)>/.exec(option.flags)?.[1] ?? '', position, sources);
  const help = command.createHelp();
  if (typed.startsWith('-')) {
    const options = help.visibleOptions(command);
    return { words: options.map((each) => [each.long ?? each.flags, each.description]), paths: false };
  }
  const all = command.registeredArguments;
  const argument = all[operands.length] ?? all.find(({ variadic }) => variadic);
  const { words = [], paths = false } = argument ? await valuesOf(argument, argument.name(), position, sources) : {};
  const verbs = operands.length === 0 ? help.visibleCommands(command) : [];
  return { words: [...verbs.map((verb): [string, string] => [verb.name(), verb.description()]), ...words], paths };
}

async function valuesOf(
  target: Option | Argument,
  placeholder: string,
  { values, operands }: Position,
  sources: Sources,
): Promise<Suggestions> {
  const stateDir = values.get('state-dir');
  const { argChoices } = target;
  const [first] = operands;
  if (target.name() === 'var') return { words: first === undefined ? [] : await sources.inputs(first), paths: false };
  let words = argChoices ?? [];
  if (target.name() === 'agent' && first) words = await sources.agents(first, stateDir);
  if (/^(?:point|step)$/.test(placeholder) && first) words = await sources.states(first, stateDir);
  if (placeholder.startsWith('run and step')) {
    const runId = values.get(target.name());
    words = await (runId === undefined ? sources.runs(stateDir) : sources.states(runId, stateDir));
  }
  if (/^runs?$/i.test(placeholder)) words = await sources.runs(stateDir);
  if (placeholder === 'ask') words = await sources.asks(values.get('resume') ?? operands[0], stateDir);
  return { words: words.map((word) => [word]), paths: !argChoices && PATH_NAMES.test(placeholder) };
}
