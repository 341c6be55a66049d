description: The attempt that passes comes first, one that broke off is named, and the pick lands.
input: Make sum add
vars: { test: node check.mjs, backends: "claude,codex" }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  CODE@main_try1:
    {
      json: { approach: Multiplies., commit_message: Multiply },
      files: { sum.mjs: "export const sum = (a, b) => a * b;" },
    }
  CODE@main_try2:
    {
      json: { approach: Adds., commit_message: Make sum add },
      files: { sum.mjs: "export const sum = (a, b) => a + b;" },
    }
  CODE@main_try3: { fail: no credit }
answers: [{ text: 3, refused: true }, 1, approve]
expect:
  path: [1_START, 2_FORK, 3_RANK, 4_PICK, 5_MERGE, 6_TEST, 7_APPROVE, 8_LAND]
  asks:
    - matches: '1\. \*\*Tests pass\*\* \(codex\)[^]*Adds[^]*2\. \*\*Tests fail\*\* \(claude\)[^]*main_try3 gave no change[^]*no credit'
    - Make sum add
  files: { sum.mjs: { contains: a + b } }
