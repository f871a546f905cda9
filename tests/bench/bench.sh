#!/usr/bin/env bash
# Times profkit beside the peers found on PATH. docs/performance.md explains the method and the input files.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
corpus=$(realpath "${1:-${PROFKIT_CORPUS:-$here/../../testdata}}")
only=${2:-.}
profkit=$(command -v profkit)
# shellcheck source=tests/bench/jobs.sh
source "$here/jobs.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Not `go tool pprof`, which would add the time of the go command.
pprof=$(command -v pprof || go tool -n pprof 2>/dev/null || echo pprof)
python=$(command -v /usr/bin/python3 python3 | head -1)
declare -A missing=()

# Makes an input available in the current folder, unpacked.
have() {
  if [[ -e $1 ]]; then
    return
  elif [[ -e $corpus/$1 ]]; then
    ln -s "$corpus/$1" "$1"
  elif [[ -e $corpus/$1.zst ]]; then
    zstd -qd "$corpus/$1.zst" -o "$1"
  else
    missing[$1]=1
    return 1
  fi
}

# Prints a command's median seconds and peak kilobytes.
measure() {
  hyperfine -N --warmup 1 --min-runs "${RUNS:-7}" --max-runs 21 --output "$([[ $1 == perf\ * ]] && echo null || echo ./stdout)" --export-csv times.csv -n job "$1" >/dev/null 2>&1 ||
    { echo "bench: this failed: $1" >&2; return 1; }
  eval "command time -f %M -o memory $1" >stdout 2>/dev/null
  echo "$(awk -F, 'NR == 2 { print $4 }' times.csv) $(<memory)"
}

# job NAME INPUT TARGET_RATIO TARGET_MEMORY_SHARE OUR_ARGUMENTS PEER_COMMAND
job() {
  [[ $1 =~ $only ]] && have "$2" || return 0
  local ours theirs='' peer=${6%% *}
  ours=$(measure "$profkit $5")
  if command -v "$peer" >/dev/null; then theirs=$(measure "$6"); else missing[${peer##*/}]=1; fi
  awk -v name="$1" -v peer="${peer##*/}" -v speed="$3" -v memory="$4" '{
    printf "%-30s %7.0f ms %5.0f MB", name, $1 * 1000, $2 / 1024
    if (NF == 4) {
      verdict = $3 / $1 >= speed && $2 / $4 <= memory ? "met" : "MISSED"
      printf "   %-22s %7.0f ms %5.0f MB %6.1fx %6.0f%%   %gx in %d%%: %s", peer, $3 * 1000, $4 / 1024, $3 / $1,
             100 * $2 / $4, speed, 100 * memory, verdict
    }
    print ""
  }' <<<"$ours $theirs"
}

printf '%-30s %19s   %-42s %7s %7s   %s\n' job profkit peer speed memory target
for file in writer.cg python-contexts.cg; do
  job "top $file" $file 15 0.5 "top $file" "cgview $file"
done
job "top writer-instr.cg" writer-instr.cg 12 0.5 "top writer-instr.cg" "cgview writer-instr.cg"
job "top --no-symbolize writer-instr.cg" writer-instr.cg 12 0.5 "top --no-symbolize writer-instr.cg" "cgview writer-instr.cg"
job "fold writer.cg" writer.cg 5 1 "fold --hide libuno_* writer.cg -o out.cg" "cgview writer.cg"
job "convert gobuild.perf" gobuild.perf 7 0.5 "convert --to folded gobuild.perf" "inferno-collapse-perf gobuild.perf"
job "top goheap.pb.gz" goheap.pb.gz 20 0.5 "top goheap.pb.gz" "$pprof -symbolize=none -top goheap.pb.gz"
job "fold goheap.pb.gz" goheap.pb.gz 12 0.5 "fold --hide-function '^runtime\\.' goheap.pb.gz -o out.pb.gz" \
  "$pprof -symbolize=none '-hide=^runtime\\.' -proto -output out.pb.gz goheap.pb.gz"

for file in "$corpus"/other-*; do
  file=${file##*/}
  case $file in
    *.cg) job "top $file" "$file" 12 0.5 "top $file" "cgview $file" ;;
    *.perf) job "convert $file" "$file" 7 0.5 "convert --to folded $file" "inferno-collapse-perf $file" ;;
    *.pb.gz) job "top $file" "$file" 20 0.5 "top $file" "$pprof -symbolize=none -top $file" ;;
  esac
done

job "diff goheap.pb.gz" goheap.pb.gz 15 0.5 "diff goheap.pb.gz goheap.pb.gz" \
  "$pprof -symbolize=none -top -diff_base goheap.pb.gz goheap.pb.gz"
job "svg gobuild.perf" gobuild.perf 1 1 "convert gobuild.perf -o out.svg" "inferno-collapse-perf gobuild.perf"
job "html gobuild.perf" gobuild.perf 0.5 4 "convert gobuild.perf -o out.html" "$profkit top gobuild.perf"
job "store gobuild.perf" gobuild.perf 1 1 "convert gobuild.perf -o gobuild.profdb" "inferno-collapse-perf gobuild.perf"
if [[ -e gobuild.profdb ]]; then
  job "top gobuild.profdb" gobuild.profdb 1 2 "top gobuild.profdb" "$profkit top gobuild.perf"
fi
job "sql writer.cg" writer.cg 1 1 "sql 'SELECT name, self FROM functions ORDER BY self DESC LIMIT 10' writer.cg" "cgview writer.cg"
if have gocpu-parts.tar; then
  tar xf gocpu-parts.tar
  job "merge gocpu-parts" gocpu-parts 5 1 "merge gocpu-parts -o out.pb.gz" \
    "$pprof -symbolize=none -proto -output out.pb.gz $(echo gocpu-parts/*)"
fi

for file in "$corpus"/heaptrack*.zst; do
  [[ -e $file ]] || { missing[heaptrack-NAME.zst]=1; continue; }
  job "top ${file##*/}" "${file##*/}" 5 1 "top ${file##*/}" "heaptrack_print ${file##*/}"
done

# The first word of each names the kind of recording.
for file in "$corpus"/{fp,dwarf}-*.data; do
  [[ -e $file ]] || { missing[fp-NAME.data or dwarf-NAME.data]=1; continue; }
  file=${file##*/}
  if [[ $file == fp-* ]]; then
    job "top $file" "$file" 10 2 "top $file" "perf script -i $file"
    job "top --no-inline $file" "$file" 10 1 "top --no-inline $file" "perf script -i $file"
    job "top $file" "$file" 5 2 "top $file" "perf report --stdio --no-children --no-inline -g none -i $file"
  else
    job "top $file" "$file" 3 2 "top $file" "samply import --save-only -o out.json $file"
    job "top --no-inline $file" "$file" 2 1 "top --no-inline $file" "perf script --no-inline -i $file"
    RUNS=2 job "top $file" "$file" 20 2 "top $file" "perf script -i $file"
  fi
  job "top $file" "$file" 3 2 "top $file" "hotspot-perfparser --input $file --output out.events"
done

for format in emacs guile guile-text gprof cpuprofile firefox firefox-raw xctrace heaptrack dhat massif pprof-text \
  heapprofile chrome-trace speedscope bpftrace stack-listing; do
  [[ "read $format" =~ $only ]] || continue
  python3 "$here/make_large.py" $format 100 >large
  measure "$profkit top large" | awk -v name="read $format" -v size="$(stat -c %s large)" '{
    verdict = size / $1 >= 1e8 && $2 * 1024 < 3 * size ? "met" : "MISSED"
    printf "%-30s %7.0f ms %5.0f MB   %.0f MB/s in %.1f times its %.0f MB; 100 MB/s in 3 times: %s\n", name, $1 * 1000,
           $2 / 1024, size / $1 / 1e6, $2 * 1024 / size, size / 1e6, verdict
  }'
done

ln -s "$here/../../testdata/callgrind/threads-parts" tiny.cg
inputs=(tiny.cg writer.cg goheap.pb.gz gobuild.perf)
for file in "$corpus"/other-*; do [[ ! -e $file ]] || inputs+=("${file##*/}"); done
for file in "${inputs[@]}"; do
  if [[ "commands $file" =~ $only ]] && have "$file"; then
    printf '\n%s: every command, and its time over that of top\n' "$file"
    base=$(time_job top "$file")
    for each in "${jobs[@]}"; do
      figures=$(time_job "$each" "$file") || continue
      awk -v name="$each" '{ printf "  %-44s %7.1f ms %5.0f MB %5.1fx%s\n", name, $1 / 1e3, $2 / 1024, $1 / $3, ($1 > 3 * $3 ? " *" : "") }' <<<"$figures $base"
    done
  fi
  if [[ "interfaces $file" =~ $only ]] && have "$file"; then
    echo
    "$python" "$here/interfaces.py" "$file"
  fi
done

((${#missing[@]} == 0)) || echo "missing: ${!missing[*]}"
