#!/usr/bin/env bash
# fuzz.sh BUILD_FOLDER SECONDS [PARSER...]: fuzzes each parser for so long, starting from the test data.
set -euo pipefail

build=$(realpath "$1") seconds=$2
data=$(realpath "$(dirname "$0")/../../testdata")
shift 2
(($#)) || set -- callgrind perf-script pprof folded db perf-data emacs guile gprof firefox cpuprofile xctrace rules \
  heaptrack dhat massif gperftools pprof-text heapprofile chrome-trace speedscope pstats bpftrace stack-listing

# A perf.data describes the machine that it was made on, so none is kept in the test data.
record_seeds() {
  local record=(perf record -q -N -e cpu-clock -F 200) work=(-- timeout 0.02 md5sum /dev/zero)
  "${record[@]}" -g -o - "${work[@]}" >"$1/pipe"
  "${record[@]}" -g -z -o - "${work[@]}" >"$1/compressed"
  "${record[@]}" --call-graph dwarf,256 -o "$1/dwarf" "${work[@]}"
}

fuzz() {
  local parser=$1 seeds=() longest=8192 status=0
  for folder in "$data"/{,seeds/,fuzz/}"$parser"; do [[ ! -d $folder ]] || seeds+=("$folder"); done
  [[ $parser != db ]] || longest=131072
  mkdir -p "$build/found" "$build/corpus/$parser"
  [[ $parser != db ]] || cp "$data/version1.profdb" "$build/corpus/db"
  [[ $parser != perf-data ]] || record_seeds "$build/corpus/perf-data"
  # zstd reserves a window of up to 2 GB, which it touches only as far as there is data.
  "$build/bin/profkit_fuzz" --parser="$parser" -max_total_time="$seconds" -entropic=0 -timeout=20 -malloc_limit_mb=2100 -max_len=$longest \
    -artifact_prefix="$build/found/$parser-" "$build/corpus/$parser" "${seeds[@]}" >"$build/$parser.log" 2>&1 || status=1
  echo "$parser: $(grep -E '^(Done|SUMMARY)' "$build/$parser.log" || echo "failed; see $build/$parser.log")"
  return $status
}

export -f fuzz record_seeds
export build seconds data PERF_BUILDID_DIR=/nonexistent
printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} bash -c 'fuzz {}'
