#!/usr/bin/env bash
# usage: gate_accuracy.sh PROFKIT [ROUNDS]
# Measures on real recordings how often `diff --fail-above` fails an unchanged program, and how often it passes one
# that does more work, while other processes load the machine in bursts. It needs permission to run `perf record`.
set -euo pipefail

profkit=$(realpath "$1")
rounds=${2:-20}
source=$(realpath "$(dirname "$0")/../../testdata/programs/workload.c")
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$scratch"' EXIT
cd "$scratch"
cc -O1 -DSLOW=0 "$source" -o workload

load_in_bursts() {
  while true; do
    timeout "0.$((RANDOM % 9 + 1))" dd if=/dev/zero of=/dev/null bs=64M 2>/dev/null || true
    sleep "0.$((RANDOM % 5))"
  done
}
for ((core = 0; core < $(nproc); core++)); do load_in_bursts & done

declare -A work=([base]=400 [0]=400 [10]=440 [25]=500 [100]=800)
sides=(base 0 10 25 100)
for ((round = 0; round < rounds; round++)); do
  for run in {0..9}; do
    for side in "${sides[@]}"; do
      perf record -q -N -B --no-bpf-event -e cpu-clock:u -F 10000 -o "$side-$run.data" ./workload "${work[$side]}"
    done
  done
  # Ten runs make one comparison of ten a side, and two of five.
  for runs in "10 [0-9]" "5 [0-4]" "5 [5-9]"; do
    for side in "${sides[@]:1}"; do
      status=0
      # shellcheck disable=SC2086 # the pattern must expand
      "$profkit" diff --no-inline --fail-above 2% --base base-${runs#* }.data --new "$side"-${runs#* }.data >/dev/null 2>&1 || status=$?
      echo "${runs% *} runs a side, $side% more work: exit status $status"
    done
  done
done | sort -V | uniq -c
