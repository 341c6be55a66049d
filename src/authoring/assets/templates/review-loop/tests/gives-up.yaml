input: Add a --version flag
# A single reply serves every visit.
replies:
  1_START: Add a --version flag. I changed cli.js.
  2_REVIEW: { json: { verdict: fail, findings: The help text lacks the flag. } }
  3_REVISE: Add a --version flag. I changed cli.js.
expect:
  result: "NOT PASSED: 3 reviews each found faults."
