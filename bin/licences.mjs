// The packages that are bundled into dist/ must travel with their licences.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** @param {string} root @param {string[]} inputs the bundled files, relative to `root` @returns {string} */
export function collectLicences(root, inputs) {
  const folders = inputs.flatMap((input) => /^(?:node_modules\/(?:@[^/]+\/)?[^/]+\/)+/.exec(input) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => describe(join(root, folder)))
    .join('\n\n');
}

/** @param {string} folder @returns {string} */
function describe(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`=== ${name} ${version} (${license}) ===`, ...texts].join('\n\n');
}
