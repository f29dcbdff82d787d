#!/usr/bin/env bash
# Runs the programs that `cargo xtask gpu-bundle` put beside this script.
#
# usage: run.sh [--sanitizer memcheck|racecheck|initcheck|synccheck] [PREFIX...] [-- ARGUMENTS]
#
# A PREFIX such as `tests`, `examples/quickstart` or `bench` picks the programs whose path starts
# with it. Tests that need the GPU to themselves run last, one at a time, and the soak is left out.
# ARGUMENTS go to each of them. Files that they write go to $OUT (default: out/).
set -euo pipefail
shopt -s nullglob

wrapper=() prefixes=()
skipped=(needs_rustc assembly:: soak alone_)
# Debug mode waits after each launch and keeps no memory.
[[ ${CUVEE_DEBUG:-0} == 0 ]] || skipped+=(held cache)
while (($#)); do
    case $1 in
    --sanitizer)
        # Tests provoke driver errors on purpose, and so does counting a kernel's parameters.
        wrapper=(compute-sanitizer --tool "$2" --error-exitcode 99 --report-api-errors no)
        # Under the sanitizer a kernel does not pass one on a held stream, and
        # unloading a module ruins other threads' captures.
        skipped+=(fault held cpu_only drivers:: exits_ nccl nsight large widest past_32_bits cublas)
        skipped+=(a_process_can this_and_other owners_capture)
        export RUST_TEST_THREADS=${RUST_TEST_THREADS:-1}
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

programs=()
for program in "$bundle"/{tests,examples,bench}/*; do
    for prefix in "${prefixes[@]:-}"; do
        [[ ${program#"$bundle/"} == "$prefix"* ]] && programs+=("${program#"$bundle/"}") && break
    done
done

failed=()
run() {
    echo "== $1"
    "${wrapper[@]}" "$bundle/$1" "${@:2}" || failed+=("$1")
}
for name in "${programs[@]}"; do
    options=()
    [[ $name == tests/* ]] && options=(--include-ignored "${skipped[@]/#/--skip=}")
    run "$name" "${options[@]}" "$@"
done
if (($# == 0 && ${#wrapper[@]} == 0)) && [[ ${CUVEE_DEBUG:-0} == 0 ]]; then
    for name in "${programs[@]}"; do
        if [[ $name == tests/* && $("$bundle/$name" --list alone_) == *alone_* ]]; then
            run "$name" --include-ignored --test-threads 1 alone_
        fi
    done
fi

echo "== ${#programs[@]} run, ${#failed[@]} failed ${failed[*]}"
((${#programs[@]} > 0 && ${#failed[@]} == 0))
