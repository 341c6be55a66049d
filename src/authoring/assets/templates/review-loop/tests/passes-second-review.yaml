input: Add a --version flag
replies:
  1_START: Add a --version flag. I changed cli.js.
  # A list gives one reply to each visit.
  2_REVIEW:
    - json: { verdict: fail, findings: The help text lacks the flag. }
    - json: { verdict: pass, findings: added the flag. }
  3_REVISE: Add a --version flag. I changed cli.js and help.txt.
expect:
  path: [1_START, 2_REVIEW, 3_REVISE, 2_REVIEW, PASSED]
  vars:
    brief: { contains: help.txt }
  result: "PASSED: added the flag."
