#!/usr/bin/env bash
# Runs or resumes the workflow named by WORKFLOW with this checkout's ray, which is built on first use.
# Exit 0: the result is on stdout. Exit 2: a question is, as JSON. Exit 1: an error.
fail() { printf '%s\n' "$@" >&2; exit 1; }
usage() {
  fail 'usage: [WORKFLOW=path] [INPUT=text] [BUDGET=usd] run.sh [run]' \
    '       RUN_ID=id [ASK_ID=id] [INPUT=answer] [BUDGET=usd] run.sh resume'
}

here=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd) || exit 1
workflow=${WORKFLOW:-$here/examples/release-approval}
# An example may be given by its name alone.
if [ ! -e "$workflow" ] && [ -f "$here/examples/$workflow/workflow.yaml" ]; then workflow=$here/examples/$workflow; fi

[ $# -le 1 ] || usage
case ${1-run} in
  run) set -- "$workflow" --on-ask=pause ;;
  resume) [ -n "${RUN_ID-}" ] || usage; set -- "--resume=$RUN_ID" ;;
  *) usage ;;
esac
# Other users can see arguments, so ray reads INPUT itself, as it does ASK_ID. Empty is an answer, and unset is none.
set -- "$@" --input-env INPUT
[ -z "${BUDGET-}" ] || set -- "$@" "--budget=$BUDGET"

command -v node >/dev/null || fail 'run.sh: node is not on the PATH. Install Node.js 20.19 or later.'
node "$here/bin/setup.mjs" || exit 1
exec node "$here/bin/ray.cjs" "$@"
