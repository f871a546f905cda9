# shellcheck shell=bash disable=SC2034,SC2154
# Every command, pass and writer, for the benchmarks. IN stands for the input, and OUT for a file in $scratch.

jobs=("top" "info" "top --by object" "top --hide-function e$" "top --bounds --hide-function e$" "fold --explain --hide-function e$"
  "top --show-only-function a" "top --threshold 100" "top --collapse *" "top --prune 1e$" "top --fold-recursion" "top --fold-cycles"
  "top --focus 1" "top --ignore 11" "top --root-at 1" "top --stitch" "top --subtract-overhead 1+1" "top --normalize-names"
  "top --shorten-templates" "top --demangle" "top --preset system,cxx-std" "top --hide-kind kernel" "top --hide-inlined"
  "top --hide-file *.h" "top --thread *" "top --time 0..1" "top --error" "top --rename [0-4]=>" "tree" "tree --bottom-up" "callers 11" "annotate 11" "diff IN" "merge IN -o OUT.profdb"
  "sql SELECT(count(*))FROM(functions)" "convert -o OUT."{cg,pb.gz,profdb,svg,html,dot,graphml,json,speedscope.json,folded,perf,profile})

# time_job JOB INPUT prints the least microseconds and the kilobytes of some runs. It fails where the job is refused.
time_job() {
  local words=${1//IN/$2}
  read -ra words <<<"${words//OUT/$scratch/out}"
  for _ in 1 2 3; do
    rm -f "$scratch"/out*
    start=$(date +%s%N)
    (ulimit -f 4000000 -v 6000000 && command time -f %M -o "$scratch/memory" timeout "${TIMEOUT:-60}" profkit "${words[@]}" "$2") >/dev/null 2>"$scratch/errors" || return
    echo "$((($(date +%s%N) - start) / 1000)) $(<"$scratch/memory")"
  done | sort -n | head -1
}
