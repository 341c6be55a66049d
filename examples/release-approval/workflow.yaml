name: Release approval
description: Drafts release notes from the commits since the last git tag, and writes them once a person approves.
input:
  mode: optional
  label: Version
  description: The name of the release, such as v1.4.0. By default, Unreleased.
default_budget: 5.0
# The only ask is in sign-off/confirm, two workflows down. The scan finds it there.
requires_human_input: auto
strict: true
