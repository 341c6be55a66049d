input: " "
expect:
  error: The input has no items
