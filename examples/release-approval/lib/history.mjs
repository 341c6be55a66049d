import { spawnSync } from 'node:child_process';

/** The commits since the last tag, newest first, and a sentence on how far back they go. */
export function readHistory() {
  const repository = git('rev-parse', '--is-shallow-repository');
  if (!repository.ok)
    return { commits: [], extent: `No commits are listed, as git cannot read any: ${repository.text}` };
  if (!git('rev-parse', '--verify', 'HEAD').ok) return { commits: [], extent: 'The repository has no commits yet.' };

  const tag = git('describe', '--tags', '--abbrev=0');
  const range = tag.ok ? `refs/tags/${tag.text}..HEAD` : 'HEAD';
  const log = git('log', '--no-merges', '--no-show-signature', '--encoding=UTF-8', '-z', '--format=%h %s', range, '--');
  if (!log.ok) throw new Error(`git log failed: ${log.text}`);
  const commits = log.text.split('\0').filter(Boolean).map(readCommit);

  const count = `${commits.length || 'No'} ${commits.length === 1 ? 'commit' : 'commits'}`;
  const extent = tag.ok ? `${count} since ${tag.text}.` : `${count}, with no earlier tag.`;
  const caveat =
    repository.text === 'true' ? ' This is a shallow clone, so older commits and tags may be missing.' : '';
  return { commits, extent: extent + caveat };
}

function readCommit(line) {
  const [hash, ...words] = line.split(' ');
  return { hash, subject: words.join(' ') };
}

function git(...args) {
  const { status, stdout, stderr, error } = spawnSync('git', args, { encoding: 'utf8', maxBuffer: Infinity });
  return status === 0 ? { ok: true, text: stdout.trim() } : { ok: false, text: (error?.message ?? stderr).trim() };
}
