vars: { onto: nowhere }
expect:
  path: [1_START]
  error: There is no branch nowhere.
