#!/usr/bin/env bash
# fuzz.sh BUILD_FOLDER SECONDS [PARSER...]: fuzzes each parser for so long, starting from the test data.
set -euo pipefail

build=$(realpath "$1") seconds=$2
data=$(realpath "$(dirname "$0")/../../testdata")
shift 2
(($#)) || set -- callgrind perf-script pprof folded db perf-data emacs guile gprof firefox cpuprofile xctrace rules
export PERF_BUILDID_DIR=/nonexistent

mkdir -p "$build"/{corpus,found}
printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} bash -c '
  build=$1 parser=$2 seeds=()
  for folder in "$3/$parser" "$3/seeds/$parser" "$3/fuzz/$parser"; do [[ -d $folder ]] && seeds+=("$folder"); done
  mkdir -p "$build/corpus/$parser"
  "$build/bin/profkit_fuzz" --parser="$parser" -max_total_time="$4" -timeout=20 -malloc_limit_mb=1024 -max_len="$([[ $parser == db ]] && echo 131072 || echo 8192)" \
    -artifact_prefix="$build/found/$parser-" "$build/corpus/$parser" "${seeds[@]}" >"$build/$parser.log" 2>&1
  status=$?
  echo "$parser: $(grep -E "^(Done|SUMMARY)" "$build/$parser.log" || echo "failed; see $build/$parser.log")"
  exit $((status != 0))' - "$build" {} "$data" "$seconds"
