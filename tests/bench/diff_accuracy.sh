#!/usr/bin/env bash
# usage: diff_accuracy.sh PROFKIT [COMPARISONS]
# Measures on real recordings whether diff finds planted slowdowns, and how often it reports one that is not there.
# It needs valgrind and permission to run `perf record`.
set -euo pipefail

profkit=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../../testdata/programs/workload.c")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

build() {
  mkdir -p "build$1"
  cc -O1 -g -fno-omit-frame-pointer "-DSLOW=$1" "$source" -o "build$1/workload"
}
count() { valgrind -q --tool=callgrind --callgrind-out-file="$2" "build$1/workload" 3; }
sample() { perf record -q -N -e cpu-clock -F 4000 -g -o data "build$1/workload" "$3" && perf script -i data >"$2"; }
first_row() { "$profkit" diff "$@" --format csv -n 1 2>/dev/null | tail -1 | cut -d, -f1; }

build 0
count 0 base.cg
job=0
for planted in shuffle checksum chase count_words divide descend; do
  build $((++job))
  count $job new.cg
  for run in 1 2 3; do sample 0 "a$run.perf" 1000 && sample $job "b$run.perf" 1000; done
  echo "planted in $planted: callgrind ranks $(first_row base.cg new.cg) first," \
    "perf $(first_row a1.perf b1.perf), and three perf runs $(first_row --base a?.perf --new b?.perf)"
done

alarms=0
for ((comparison = 0; comparison < ${2:-40}; comparison++)); do
  for run in a1 a2 a3 a4 a5 b1 b2 b3 b4 b5; do sample 0 "$run.perf" 300; done
  "$profkit" diff --base a?.perf --new b?.perf --format json -n 0 >report
  if grep -q '"base_self".*"changed": true' report; then alarms=$((alarms + 1)); fi
done
echo "unchanged program: $alarms of ${2:-40} comparisons report a function as changed"
