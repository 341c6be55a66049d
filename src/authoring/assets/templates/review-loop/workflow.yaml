name: PACKAGE_NAME
description: Does a task and revises the work until an independent review passes it.
input:
  mode: required
  label: Task
  description: The task to do.
default_budget: 5.0
requires_human_input: auto
strict: true
