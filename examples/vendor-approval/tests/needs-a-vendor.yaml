expect:
  path: []
  error: requires an input
