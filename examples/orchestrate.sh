#!/usr/bin/env bash
# Drives any package to its result. Questions go to stderr, and each line of stdin is one answer.
# If the answers run out, the open question goes to stdout and the exit code is 2, as with run.sh itself.
fail() { printf '%s\n' "$1" >&2; exit 1; }
[ $# -eq 1 ] || [ $# -eq 2 ] || fail 'usage: orchestrate.sh PACKAGE [INPUT]'
[ -f "$1/run.sh" ] || fail "orchestrate.sh: $1 has no run.sh. Name a package's folder."
command -v jq >/dev/null || fail 'orchestrate.sh: jq is not on the PATH. Install it, or use orchestrate.mjs.'

out=$(mktemp) || exit 1
trap 'rm -f "$out"' EXIT
unset INPUT RUN_ID ASK_ID COMMENT DETACH

[ $# -eq 1 ] || export INPUT=$2
bash -- "$1/run.sh" run >"$out" </dev/null
code=$?
while [ "$code" -eq 2 ]; do
  jq -r '"\n" + .asking.prompt, (.asking.options // empty | "Options: " + join(", "))' "$out" >&2 || exit 1
  IFS= read -r -p '> ' answer || [ -n "$answer" ] || break
  run_id=$(jq -r .run_id "$out")
  # With the ask's id, an answer can never reach another question.
  ask_id=$(jq -r .asking.ask_id "$out")
  RUN_ID=$run_id ASK_ID=$ask_id INPUT=${answer%$'\r'} bash -- "$1/run.sh" resume >"$out" </dev/null
  code=$?
done
cat "$out"
exit "$code"
