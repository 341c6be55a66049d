// Explains a specifier that leads to no workflow.
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { RayError } from '../../base/error.js';
import { isDirectory, statOf } from '../../base/files.js';
import { isStateFile, stemOf } from '../../language/states/state-names.js';
import { didYouMean } from '../../language/states/suggest.js';
import type { Scope } from '../scope/scope.js';
import { isUrl, isYamlName } from './specifier.js';

/** Whether a specifier that is no workflow names a state of the scope one level up, or seems to be meant to. */
export function looksLikeState(parent: Scope, specifier: string): 'yes' | 'misspelt' | 'no' {
  const target = basename(specifier);
  if (parent.has(target) || parent.states().some((state) => stemOf(state) === target)) return 'yes';
  const named = basename(dirname(specifier));
  const inWorkflow = named !== '.' && named !== '..' && parent.states().length > 0;
  const workflowFile = isYamlName(target) || /\.zip$/i.test(target);
  return !workflowFile && (inWorkflow || (isStateFile(target) && parent.states().length > 0)) ? 'misspelt' : 'no';
}

export function missingWorkflow(specifier: string, location: string): RayError {
  const advice = 'Give a folder of states, one of its states, a .zip or a .yaml file.';
  if (isUrl(location)) return new RayError('not_found', `no workflow at ${location}. ${advice}`);
  if (statOf(location)) return new RayError('invalid', `${specifier} is not a workflow or a state. ${advice}`);
  const siblings = isDirectory(dirname(location)) ? readdirSync(dirname(location)) : [];
  const hint = didYouMean(basename(location), siblings).trim();
  const looked = specifier === location ? '' : ` (looked for ${location})`;
  return new RayError('not_found', `no workflow at ${specifier}${looked}. ${hint || advice}`);
}
