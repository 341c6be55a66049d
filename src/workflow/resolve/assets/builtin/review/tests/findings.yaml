description: The findings that stand are ranked by severity.
replies:
  1_START: { json: { notes: "", base: main, patch: change.patch, size: 1 file changed, empty: false } }
  REVIEW: '{"findings": []}'
  3_CHECK: |
    {"findings": [
      {"file": "README.md", "line": 0, "title": "Out of date", "detail": "It says minus.", "severity": "low"},
      {"file": "sum.mjs", "line": 1, "title": "Multiplies", "detail": "sum(1, 2) is 2.", "severity": "high"}
    ]}
expect:
  path:
    main: [1_START, 2_FORK, 3_CHECK, 4_REPORT]
    main_review3: [REVIEW]
  result: { matches: '^2 findings against main[^]*\[high\] sum.mjs:1: Multiplies[^]*\[low\] README.md: Out of date' }
