description: A finding that the check rejects is not reported.
vars: { format: json }
replies:
  1_START: { json: { notes: "", base: main, patch: change.patch, size: 1 file changed, empty: false } }
  REVIEW: '{"findings": [{"file": "sum.mjs", "line": 1, "title": "Slow", "detail": "Perhaps.", "severity": "high"}]}'
  3_CHECK: '{"findings": []}'
expect:
  path: [1_START, 2_FORK, { state: 3_CHECK, input: { contains: Slow } }, 4_REPORT]
  result: { contains: '"findings": []' }
