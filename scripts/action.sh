#!/bin/bash
# The last step of the GitHub Action. Its inputs arrive in INPUT_ variables, and only INPUT_RUN,
# which is a script, is ever read by a shell.
set -euo pipefail

[[ -n ${INPUT_RUN:-} ]] || exit 0
case ${INPUT_MODE:=run} in
  run | check) ;;
  *)
    printf "margay: the input 'mode' is run or check, not %q\n" "$INPUT_MODE" >&2
    exit 2
    ;;
esac

options=()
for name in seed timeout report; do
  variable=INPUT_${name^^}
  [[ -z ${!variable:-} ]] || options+=("--$name=${!variable}")
done
while IFS= read -r line; do
  line=${line%$'\r'}
  [[ -z $line ]] || options+=("$line")
done <<<"${INPUT_OPTIONS:-}"

exec margay "$INPUT_MODE" "${options[@]}" -- bash -eo pipefail -c "$INPUT_RUN"
