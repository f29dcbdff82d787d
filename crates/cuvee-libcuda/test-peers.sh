#!/usr/bin/env bash
# Runs the test suites of cudarc and cuda-core, unchanged, on the CPU device.
#
#   CUDA_TOOLKIT_PATH=... crates/cuvee-libcuda/test-peers.sh [cudarc] [cuda-core]
#
# It needs the toolkit's headers and NVRTC, and libclang for cuda-core. The crates come from
# crates.io, and are built in $CUVEE_PEERS_DIR, which is outside the repository.
set -euo pipefail
toolkit=${CUDA_TOOLKIT_PATH:?set it to a CUDA 13 toolkit}
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=${CUVEE_PEERS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/cuvee-peers}
[ $# -gt 0 ] || set -- cudarc cuda-core

cargo build --release --manifest-path "$repository/Cargo.toml" -p cuvee-libcuda
library=$(realpath "${CARGO_TARGET_DIR:-$repository/target}/release/libcuvee_libcuda.so")
mkdir -p "$work/driver"
cd "$work"
# cudarc asks for the unversioned name first, which a toolkit's stub would otherwise answer.
for name in libcuda.so libcuda.so.1; do ln -sf "$library" "driver/$name"; done
export LD_LIBRARY_PATH=$work/driver:$toolkit/lib:$toolkit/lib64
export CARGO_TARGET_DIR=$work/target CARGO_PROFILE_DEV_DEBUG=false

# Unpacks a crate into a folder of its name.
fetch() {
    [ -d "$1" ] && return
    rm -rf fetch
    cargo new --quiet --vcs none --lib fetch
    (cd fetch && cargo add --quiet --no-default-features "$1@=$2" && cargo vendor --quiet > /dev/null)
    mv "fetch/vendor/$1" "$1"
}

for peer in "$@"; do
    case $peer in
    cudarc)
        fetch cudarc 0.19.10
        # The skipped tests time the hardware: PCIe, write-combined memory and overlapping kernels.
        cargo test --manifest-path cudarc/Cargo.toml --lib --no-default-features \
            --features std,driver,nvrtc,dynamic-loading,cuda-13000 -- --test-threads 1 \
            --skip test_pinned_copy_is_faster \
            --skip test_default_pinned_host_reads_are_faster_than_write_combined \
            --skip test_par_launch
        ;;
    cuda-core)
        fetch cuda-core 0.5.0
        # Two devices, so that the peer-access test runs. Those left out need multicast hardware,
        # or test the compiler's messages and make no driver call.
        CUVEE_CPU_DEVICES=2 cargo test --manifest-path cuda-core/Cargo.toml --no-fail-fast --lib \
            --test borrow_raw --test 'context_*' --test device_buffer --test device_buffer_leaks \
            --test pinned_host_buffer --test shared_allocation --test 'stream_*' --test vmm \
            --test vmm_p2p -- --test-threads 1
        ;;
    *)
        echo "unknown peer $peer: choose cudarc or cuda-core" >&2
        exit 2
        ;;
    esac
done
