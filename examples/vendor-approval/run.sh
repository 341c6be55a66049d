#!/usr/bin/env bash
# Runs or resumes this package. SKILL.md has the contract.
fail() { printf '%s\n' "$@" >&2; exit 1; }
usage() {
  fail 'usage: [INPUT=text] [BUDGET=usd] run.sh [run]' \
    '       RUN_ID=id [ASK_ID=id] [INPUT=answer] [BUDGET=usd] run.sh resume'
}

here=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd) || exit 1

[ $# -le 1 ] || usage
case ${1-run} in
  run) set -- "$here" --on-ask=pause ;;
  resume) [ -n "${RUN_ID-}" ] || usage; set -- "--resume=$RUN_ID" ;;
  *) usage ;;
esac
# Other users can see arguments, so ray reads INPUT itself, as it does ASK_ID. Empty is an answer, and unset is none.
set -- "$@" --input-env INPUT
[ -z "${BUDGET-}" ] || set -- "$@" "--budget=$BUDGET"

# Inside a checkout of ray, that checkout's own build is used.
if [ -f "$here/../../bin/ray.cjs" ] && [ -f "$here/../../bin/setup.mjs" ]; then
  node "$here/../../bin/setup.mjs" || exit 1
  exec node "$here/../../bin/ray.cjs" "$@"
fi
command -v ray >/dev/null || fail 'run.sh: ray is not on the PATH. Install it, or add its folder to the PATH.'
exec ray "$@"
