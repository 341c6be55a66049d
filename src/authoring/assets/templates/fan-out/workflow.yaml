name: PACKAGE_NAME
description: Splits a question into parts, looks into them in parallel, and merges the findings.
input:
  mode: required
  label: Question
  description: The question to answer.
default_budget: 5.0
requires_human_input: auto
strict: true
