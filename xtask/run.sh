#!/usr/bin/env bash
# Runs the programs that `cargo xtask gpu-bundle` put beside this script.
#
# usage: run.sh [--sanitizer memcheck|racecheck|initcheck|synccheck] [PREFIX...] [-- ARGUMENTS]
#
# A PREFIX such as `tests`, `examples/quickstart` or `bench` picks the programs whose path starts
# with it. ARGUMENTS go to each of them. Files that they write go to $OUT (default: out/).
set -euo pipefail
shopt -s nullglob

wrapper=() prefixes=()
while (($#)); do
    case $1 in
    --sanitizer)
        # Tests provoke driver errors on purpose, and assert on them.
        wrapper=(compute-sanitizer --tool "$2" --error-exitcode 99 --report-api-errors no)
        shift 2
        ;;
    --) shift && break ;;
    *) prefixes+=("$1") && shift ;;
    esac
done

bundle=$(cd "$(dirname "$0")" && pwd)
export CUVEE_DRIVER=${CUVEE_DRIVER:-cuda} CUVEE_FIXTURES=$bundle/fixtures
mkdir -p "${OUT:=$bundle/out}"
cd "$OUT"

ran=0 failed=()
for program in "$bundle"/{tests,examples,bench}/*; do
    name=${program#"$bundle/"}
    for prefix in "${prefixes[@]:-}"; do
        [[ $name == "$prefix"* ]] || continue
        options=()
        [[ $name == tests/* ]] && options=(--include-ignored --skip needs_rustc)
        echo "== $name"
        "${wrapper[@]}" "$program" "${options[@]}" "$@" || failed+=("$name")
        ran=$((ran + 1))
        break
    done
done

echo "== $ran run, ${#failed[@]} failed ${failed[*]}"
((ran > 0 && ${#failed[@]} == 0))
