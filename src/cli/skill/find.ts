// `ray skill list`, `show`, `search` and `browse`.
import { type Command, Option } from 'commander';
import { RayError } from '../../base/error.js';
import type { Catalog } from '../../skills/sources/catalog.js';
import { addSubcommand, type Flags, limitOption, loadSources, openLibrary, report, warn } from './subcommand.js';
import { printListings, printSkill, printSkills, viewOf } from './view.js';

interface ListFlags extends Flags {
  limit?: number;
  source?: string;
}

export function defineSearchCommands(parent: Command): void {
  const source = (): Option => new Option('--source <source>', 'only this one: owner/repo, a git URL, or clawhub');
  addSubcommand(parent, 'list', 'List the skills that this project can use', 'list --output json')
    .addOption(limitOption())
    .action(list);
  addSubcommand(parent, 'show <name>', 'Show a skill, with its source and its text', 'show pandoc').action(show);
  addSubcommand(parent, 'search <query...>', 'Search the library, the taps and ClawHub', 'search release notes')
    .addOption(source())
    .addOption(limitOption())
    .action(search);
  addSubcommand(parent, 'browse', 'List what the taps and ClawHub offer', 'browse --source owner/repo')
    .addOption(source())
    .addOption(limitOption())
    .action(browse);
}

function list(flags: ListFlags): Promise<void> {
  const skills = openLibrary(flags).list().slice(0, flags.limit).map(viewOf);
  for (const warning of skills.flatMap((skill) => skill.warnings)) warn(warning);
  return report(flags, skills, () => printSkills(skills));
}

function show(name: string, flags: Flags): Promise<void> {
  const skill = openLibrary(flags).get(name);
  const { frontmatter, body, dataDir, warnings } = skill;
  for (const warning of warnings) warn(warning);
  return report(flags, { ...viewOf(skill), data_dir: dataDir, frontmatter, body }, () =>
    printSkill(viewOf(skill), body),
  );
}

async function search(words: string[], flags: ListFlags): Promise<void> {
  const { searchSkills } = await import('../../skills/sources/catalog.js');
  const options = { settings: await loadSources(), limit: flags.limit, source: flags.source };
  await reportCatalog(await searchSkills(openLibrary(flags), words.join(' '), options), flags);
}

async function browse(flags: ListFlags): Promise<void> {
  const { browseSkills } = await import('../../skills/sources/catalog.js');
  const options = { settings: await loadSources(), limit: flags.limit, source: flags.source };
  const catalog = await browseSkills(openLibrary(flags), options);
  if (catalog.skills.length === 0 && catalog.warnings.length > 0) {
    throw new RayError('unavailable', catalog.warnings.join('\n'));
  }
  await reportCatalog(catalog, flags);
}

function reportCatalog({ skills, warnings }: Catalog, flags: Flags): Promise<void> {
  for (const warning of warnings) warn(warning);
  return report(flags, skills, () => printListings(skills));
}
