name: PACKAGE_NAME
description: Adds a line to CHANGELOG.md once a person has approved it.
input:
  mode: required
  label: Entry
  description: The line to add.
default_budget: 5.0
requires_human_input: auto
strict: true
