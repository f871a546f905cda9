#!/usr/bin/env bash
# fuzz.sh BUILD_FOLDER SECONDS [PARSER...]: fuzzes each parser for so long, starting from the test data.
set -euo pipefail

build=$(realpath "$1") seconds=$2
data=$(realpath "$(dirname "$0")/../../testdata")
shift 2
(($#)) || set -- callgrind perf-script pprof folded db perf-data emacs guile gprof firefox cpuprofile xctrace rules

fuzz() {
  local parser=$1 seeds=() longest=8192 status=0
  for folder in "$data"/{,seeds/,fuzz/}"$parser"; do [[ ! -d $folder ]] || seeds+=("$folder"); done
  [[ $parser != db ]] || longest=131072
  mkdir -p "$build/found" "$build/corpus/$parser"
  "$build/bin/profkit_fuzz" --parser="$parser" -max_total_time="$seconds" -timeout=20 -malloc_limit_mb=1024 -max_len=$longest \
    -artifact_prefix="$build/found/$parser-" "$build/corpus/$parser" "${seeds[@]}" >"$build/$parser.log" 2>&1 || status=1
  echo "$parser: $(grep -E '^(Done|SUMMARY)' "$build/$parser.log" || echo "failed; see $build/$parser.log")"
  return $status
}

export -f fuzz
export build seconds data PERF_BUILDID_DIR=/nonexistent
printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} bash -c 'fuzz {}'
