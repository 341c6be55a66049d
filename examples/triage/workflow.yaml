name: Triage
description: Sorts a list of items into bugs, features and questions in parallel, and asks a person about the doubtful ones.
input:
  mode: required
  label: Items
  description: One item to a line.
default_budget: 5.0
requires_human_input: auto
