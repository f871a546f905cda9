#!/usr/bin/env bash
# scale.sh PROFILE...: how time and memory grow from a profile to ten copies of it with other names, for every command
# and pass. "chain", "cycle" and "hub" stand for made-up graphs, and "stack" for one deep stack. Takes profkit from PATH.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Functions whose names end in e are hidden. In a hub, that is the one between all callers and all callees.
make_graph() {
  awk -v shape="$1" -v n="$2" '
    function name(i) { return "f" i (shape != "hub" && i % 2 ? "e" : "") }
    function call(callee, calls, cost) { printf "cfn=%s\ncalls=%d 1\n1 %.0f\n", callee, calls, cost }
    BEGIN {
      print "events: Ir"
      for (i = 0; i < n && shape == "hub"; i++) {
        printf "fn=caller%d\n1 1\n", i; call("the", 1 + i % 5, 1000 + i % 777)
        printf "fn=the\n1 10\n"; call("callee" i, 1 + i % 3, 990 + i % 777)
        printf "fn=callee%d\n1 %d\n", i, 990 + i % 777
      }
      for (i = 0; i < n && shape != "hub"; i++) {
        printf "fn=%s\n1 10\n", name(i)
        if (i + 1 < n || shape == "cycle") call(name((i + 1) % n), 2, 10 * (n - 1 - i) + (shape == "cycle") * n)
        if (shape == "cycle") call(name((i * 7919 + 13) % n), 1, 500)
      }
    }'
}

# shellcheck source=tests/bench/jobs.sh
source "$(dirname "$0")/jobs.sh"

for input; do
  case $input in
    hub) make_graph hub 1000 >"$scratch/small" && make_graph hub 10000 >"$scratch/large" ;;
    stack) for size in small:20000 large:200000; do echo "$(seq -s ';' -f 'f%.0fe' "${size#*:}") 1" | sed 's/\([02468]\)e/\1/g' >"$scratch/${size%:*}"; done ;;
    chain | cycle) make_graph "$input" 20000 >"$scratch/small" && make_graph "$input" 200000 >"$scratch/large" ;;
    *)
      for copy in {0..9}; do profkit convert --rename "^=>copy$copy:" "$input" -o "$scratch/copy$copy" 2>/dev/null; done
      profkit convert "$scratch"/copy? -o "$scratch/large"
      mv "$scratch/copy0" "$scratch/small" && rm "$scratch"/copy?
      ;;
  esac
  for job in "${jobs[@]}"; do
    [[ $job =~ ${ONLY:-.} ]] || continue
    small=$(time_job "$job" "$scratch/small") || { grep -q error: "$scratch/errors" && continue; }
    large=$(time_job "$job" "$scratch/large") || large="0 0"
    awk -v name="${input##*/}: $job" '{
      verdict = $3 == 0 || NF < 4 ? "FAILED" : $3 <= 12 * $1 && $4 <= 12 * $2 ? "" : "OVER"
      printf "%-58s %6.0f ms %5.0f MB -> %6.0f ms %5.0f MB %5.1fx %5.1fx %s\n", name, $1 / 1e3, $2 / 1024, $3 / 1e3, $4 / 1024, $3 / ($1 + 1), $4 / ($2 + 1), verdict
    }' <<<"$small $large"
  done
done
