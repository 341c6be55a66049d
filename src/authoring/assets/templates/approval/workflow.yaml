name: PACKAGE_NAME
description: Plans a change, asks a person to approve the plan, and then carries it out.
input:
  mode: required
  label: Change
  description: The change to make.
default_budget: 5.0
requires_human_input: auto
strict: true
