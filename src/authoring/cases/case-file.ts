// Finds and reads the cases of `ray test`. A case is a YAML file with replies, answers and what to expect of a run.
import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type * as z from 'zod/mini';
import { RayError } from '../../base/error.js';
import { isDirectory, isFile, readSource, shortPath } from '../../base/files.js';
import { didYouMean } from '../../language/states/suggest.js';
import { isMapping, type YamlPath } from '../../language/yaml/yaml.js';
import { type Document, messageAt, parseDocument } from '../../workflow/manifest/parse.js';
import { isYamlName } from '../../workflow/resolve/specifier.js';
import type { Scope } from '../../workflow/scope/scope.js';
import { type CaseData, caseSchema, type Expectations } from './case-schema.js';

/** A case made from a run holds every reply of that run. */
const MAX_CASE_BYTES: number = 16 * 1024 * 1024;

export interface Case extends CaseData {
  expect: Expectations;
  /** A message that begins with the file and the line of a key. */
  at(path: YamlPath, message: string): string;
}

/** Single-file workflows can share a folder, so each has a folder of its own in `tests/`, or else `tests/` itself. */
export function casesFolder({ path, kind, name }: Scope): string {
  if (kind !== 'yaml') return join(path, 'tests');
  const shared = join(dirname(path), 'tests');
  return isDirectory(join(shared, name)) || yamlFilesIn(shared).length === 0 ? join(shared, name) : shared;
}

/** All of a workflow's case files, or those that `wanted` gives by name or by path. */
export function findCases(scope: Scope, wanted: string[]): string[] {
  const folder = casesFolder(scope);
  const all = yamlFilesIn(folder);
  if (wanted.length === 0 && all.length === 0) {
    const wayOut = 'Write one there, or make one from a run with "ray test --from-run RUN".';
    throw new RayError('not_found', `${scope.name} has no cases in ${shortPath(folder)}. ${wayOut}`);
  }
  if (wanted.length === 0) return all;
  return wanted.map((name) => {
    const file = all.find((each) => caseName(each) === name || basename(each) === name) ?? resolve(name);
    if (isFile(file)) return file;
    const hint = didYouMean(name, all.map(caseName));
    throw new RayError('not_found', `no case named ${name} in ${shortPath(folder)}.${hint}`);
  });
}

export function caseName(file: string): string {
  return basename(file).replace(/\.ya?ml$/i, '');
}

/** Throws a RayError with every fault in the file, one to a line. */
export function readCase(file: string): Case {
  const label = shortPath(file);
  const document = parseDocument(readSource(file, label, MAX_CASE_BYTES), label);
  const at = (path: YamlPath, message: string): string =>
    messageAt(document, writtenPart(document.data, path), message);
  const parsed = caseSchema.safeParse(scalarsAsText(document, document.data, []));
  if (!parsed.success)
    throw new RayError('invalid', parsed.error.issues.flatMap((issue) => explain(document, issue)).join('\n'));

  const { expect = {} } = parsed.data;
  const fault = faultIn(expect);
  if (fault) throw new RayError('invalid', at(['expect'], fault));
  return { ...parsed.data, expect, at };
}

function faultIn(expect: Expectations): string | undefined {
  const { result, error, exit } = expect;
  if (Object.keys(expect).length === 0)
    return 'the case expects nothing, so it cannot fail. Under "expect:", give path, asks, vars, result, error, exit or files.';
  if (result && (error || exit)) return 'a run has a result only if it exits 0. Expect either the result or the rest.';
  if (error && (exit ?? 1) !== 1) return 'a run has an error only if it exits 1. Expect either the error or that exit.';
  return undefined;
}

function yamlFilesIn(folder: string): string[] {
  const names = isDirectory(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => isYamlName(name) && !name.startsWith('.'))
    .map((name) => join(folder, name))
    .filter(isFile)
    .sort();
}

/** An answer of `007` or `1.10` is that text, whatever YAML makes of it. A key with no value is left out. */
function scalarsAsText(document: Document, value: unknown, path: YamlPath): unknown {
  if (typeof value === 'string' || isJson(value, path)) return value;
  if (Array.isArray(value)) return value.map((item, index) => scalarsAsText(document, item, [...path, index]));
  if (!isMapping(value)) return document.textOf(path) ?? String(value ?? '');
  const entries = Object.entries(value).filter(([key, item]) => item !== null || document.textOf([...path, key]));
  return Object.fromEntries(entries.map(([key, item]) => [key, scalarsAsText(document, item, [...path, key])]));
}

/** A reply's `json` keeps its types, and so does a list or a mapping that is given as a value. */
function isJson(value: unknown, [section, name, ...rest]: YamlPath): boolean {
  const isNested = typeof value === 'object' && value !== null;
  if (section === 'vars') return name !== undefined && isNested;
  return section === 'replies' && (rest.at(-2) === 'set' ? isNested : rest.at(-1) === 'json');
}

function explain(document: Document, issue: z.core.$ZodIssue): string[] {
  const path = writtenPart(document.data, issue.path as YamlPath);
  const name = path.filter((step) => typeof step === 'string').join('.') || 'a case';
  if (issue.code !== 'unrecognized_keys') return [messageAt(document, path, `${name} ${issue.message}.`)];
  const known = issue.message.replace('takes the keys ', '').split(', ');
  return issue.keys.map((key) => {
    const hint = didYouMean(key, known) || ' Put a text that holds ": " in quotes.';
    return messageAt(document, [...path, key], `${key} means nothing here: ${name} ${issue.message}.${hint}`);
  });
}

/** The path as it is in the file, without the keys that the schema adds when it expands a short form. */
function writtenPart(data: unknown, path: YamlPath): YamlPath {
  let value = data;
  return path.filter((step) => {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return false;
    value = (value as Record<string | number, unknown>)[step];
    return true;
  });
}
