#!/usr/bin/env bash
# Records many programs with whole calling contexts, which give the true answer to every estimate.
# usage: record.sh FOLDER. A recording that is there already is kept.
set -euo pipefail
export LC_ALL=C.UTF-8
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
mkdir -p "$1/work"
cd "$1/work"
export HOME=$PWD

make_inputs() {
  cat "$root"/docs/*.md > text
  cp "$root/testdata/programs/workload.c" work.c
  cp "$root/formats/callgrind/header.cpp" code.cpp
  awk 'BEGIN { printf "["; for (i = 0; i < 1500; i++) printf "{\"id\": %d, \"tag\": \"t%d\", \"of\": [%d, 2.5]},", i, i % 37, i * 7 % 101; print "{\"id\": 0, \"tag\": \"\", \"of\": []}]" }' > data.json
  awk 'BEGIN { print "<all>"; for (i = 0; i < 1500; i++) printf "<item id=\"%d\"><tag>t%d</tag></item>\n", i, i % 37; print "</all>" }' > data.xml
  awk 'BEGIN { print "digraph {"; for (i = 1; i < 70; i++) printf "n%d -> n%d; n%d -> n%d\n", i / 2, i, i * 7 % 70, i; print "}" }' > graph.dot
  awk 'BEGIN { print "rule cc\n  command = cc $in -o $out"; for (i = 1; i < 900; i++) printf "build o%d: cc work.c | %s\n", i, (i > 1 ? "o" int(i / 2) : "text") }' > build.ninja
  awk 'BEGIN { print "all: o400"; for (i = 2; i <= 400; i++) printf "o%d: o%d o%d\n\t@echo $(patsubst o%%,%%.c,$^)\n", i, i - 1, i / 2; print "o1:" }' > Makefile
  cat > sort.xsl <<'TEXT'
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><template match="/">
<for-each select="//item"><sort select="tag"/><value-of select="concat(@id, tag)"/></for-each></template></stylesheet>
TEXT
  cat > script.cmake <<'TEXT'
file(STRINGS text lines LIMIT_COUNT 400)
foreach(line IN LISTS lines)
  string(REGEX MATCHALL "[a-z]+" words "${line}")
  list(SORT words)
  list(REMOVE_DUPLICATES words)
endforeach()
TEXT
  cat > words.tcl <<'TEXT'
foreach word [regexp -all -inline {\w+} [read [open text] 30000]] { dict incr counts [string tolower $word] }
puts [lsort -stride 2 -index 1 -integer $counts]
TEXT
  cat > words.js <<'TEXT'
var rows = JSON.parse(read("data.json")).sort(function (a, b) { return a.tag < b.tag ? -1 : 1; });
print(rows.map(function (row) { return row.tag.replace(/\d/g, function (digit) { return digit * 2; }); }).join());
TEXT
cat > sums.y <<'TEXT'
%token N
%left '+' '-'
%left '*' '/'
%%
all: sum | all ';' sum;
sum: N | sum '+' sum | sum '-' sum | sum '*' sum | sum '/' sum | '(' sum ')' | N '(' all ')';
TEXT
  printf '%%%%\n[0-9]+(\\.[0-9]*)?([eE][+-]?[0-9]+)? ;\n(if|else|while|return|struct){1,9} ;\n[a-z_]{1,30} ;\n' > words.l
  # shellcheck disable=SC2016
  echo 'define(fib,`ifelse(eval($1<2),1,$1,`eval(fib(decr($1))+fib(eval($1-2)))'"')')fib(14)" > fib.m4
  awk 'BEGIN { for (i = 1; i < 60; i++) printf "%d,t%d,=A%d*2\n", i, i % 7, i }' > table.csv
  # Their first runs only fill caches.
  soffice --headless --convert-to ods table.csv > /dev/null
  gst-inspect-1.0 > /dev/null
cc -g -O1 -S work.c && cc -c work.s && cc work.o -o work
  clang -O1 -S -emit-llvm work.c
  awk 'BEGIN { print "syntax = \"proto3\";"; for (i = 1; i < 25; i++) printf "message M%d { int32 id = 1; repeated M%d of = 2; string tag = 3; }\n", i, i / 2 + 1 }' > data.proto
  printf '%%assign i 0\n%%rep 1500\nmov eax, [ebx + i]\n%%assign i i + 1\n%%endrep\n' > loop.asm
  printf 'INPUT = code.cpp work.c\nEXTRACT_ALL = YES\nGENERATE_LATEX = NO\nHAVE_DOT = NO\n' > Doxyfile
  dot -Tpdf graph.dot -o graph.pdf
  dot -Tsvg graph.dot -o graph.svg
  git init -q . && git add text && git -c user.name=test -c user.email=test@example.org commit -qm text --allow-empty
  sed -i 's/the/a/' text
}

record() {
  local name=$1
  shift
  [[ ! -f ../$name.cg.zst ]] || return 0
  while (($(jobs -r | wc -l) >= $(nproc))); do wait -n || true; done
  echo "recording $name" >&2
  (
    valgrind -q --tool=callgrind --separate-callers=1000 --callgrind-out-file="$name.%p.cg" "$@" < /dev/null &> "$name.log" &
    wait $! || echo "$name ended with an error; see $PWD/$name.log" >&2
    zstd -q "$name.$!.cg" -o "../$name.cg.zst"
    rm -f "$name".*.cg
  ) &
}

[[ -f work ]] || make_inputs
# shellcheck disable=SC2016
{
  record 7zip 7zz a -mmt1 text.7z text data.xml
record apt apt-config dump
  record as as work.s -o as.o
  record astyle astyle --dry-run code.cpp work.c
record bash bash -c 'declare -A n; while read -ra w; do for x in "${w[@]}"; do n[k${x//[^a-z]/}]+=1; done; done < <(head -150 text)'
  record bison bison -Wnone sums.y -o sums.c
  record cc1 "$(cc -print-prog-name=cc1)" -quiet -imultiarch "$(cc -print-multiarch)" work.c -o cc1.s
  record calc /usr/lib/libreoffice/program/soffice.bin --headless --convert-to ods table.csv
record clang clang -fsyntax-only work.c
record clang-format clang-format --style=Google code.cpp
  record cmake cmake -P script.cmake
  record cppcheck cppcheck -q work.c
  record ctags ctags-universal -f - code.cpp work.c data.xml Makefile
record curl curl -s "file://$PWD/text"
  record dot dot -Tsvg graph.dot
  record doxygen doxygen
  record emacs emacs -Q --batch text --eval '(progn (sort-lines nil 1 20000) (fill-region 1 8000))'
  record flex flex -o words.c words.l
  record gawk gawk '{ for (i = 1; i <= NF; i++) n[tolower($i)]++; gsub(/[aeiou]+/, "<&>") } END { asorti(n) }' text
  record ghostscript gs -q -dBATCH -dNOPAUSE -sDEVICE=ppmraw -r20 -o graph.ppm graph.pdf
record git git diff --word-diff --stat -p
  record gnuplot gnuplot -e 'set terminal svg; set isosamples 30; splot sin(x) * cos(y) with pm3d'
record gpg gpg --batch --no-autostart --print-mds text
  record gstreamer gst-launch-1.0 -q audiotestsrc num-buffers=40 samplesperbuffer=64 ! audioconvert ! vorbisenc ! oggmux ! fakesink
record guile guile -c '(display (length (sort (map (lambda (n) (number->string (* n n))) (iota 3000)) string<?)))'
  record jq jq 'group_by(.tag) | map({tag: .[0].tag, sum: map(.of | add) | add})' data.json
  record ld ld -r --whole-archive "$(cc -print-file-name=libgcc.a)" -o all.o
  record llc llc work.ll -o llc.s
record llvm-objdump llvm-objdump -dl work
  record lua lua5.4 -e 'n = {} for w in io.open("text"):read("a"):gmatch("%a+") do n[#n + 1] = w:lower() end table.sort(n, function(a, b) return a > b end)'
  record m4 m4 fib.m4
  record make make -n
  record mujs mujs words.js
  record nasm nasm -f elf32 loop.asm
record ninja ninja -n
  record objdump objdump -dlS work
  record openssl openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -subj /CN=test
  record opt opt -O2 work.ll -o opt.bc
  record pango pango-view -q --text 'A few words to lay out' -o text.svg
record pdftoppm pdftoppm -r 20 graph.pdf graph
record pdftotext pdftotext graph.pdf -
  record perl perl -MData::Dumper -ne '$n{lc $_}++ for /\w+/g; END { $Data::Dumper::Sortkeys = 1; print Dumper(\%n) }' text
  record php php -r '$d = json_decode(file_get_contents("data.json"), true); usort($d, fn($a, $b) => $a["tag"] <=> $b["tag"]); echo preg_replace_callback("/\d+/", fn($m) => $m[0] + 1, serialize($d));'
  record profkit profkit top -j 1 --preset system "$root/testdata/pprof/gocpu.pb.gz"
  record protoc protoc --cpp_out=. data.proto
record python /usr/bin/python3 -c 'import json, re; d = json.load(open("data.json")); d.sort(key=lambda r: r["tag"]); re.findall(r"\d+", repr(d))'
  record python-modules /usr/bin/python3 -c 'import decimal, lxml.etree, numpy; print(numpy.sort([decimal.Decimal(e.get("id")) for e in lxml.etree.parse("data.xml").iter("item")]))'
record qpdf qpdf --qdf graph.pdf plain.pdf
record rsvg rsvg-convert -f pdf graph.svg
  record ruby ruby --disable-gems -e 'puts File.read("text").scan(/\w+/).map(&:downcase).tally.sort_by { |w, n| [-n, w] }.inspect'
  record sed sed -E 's/([a-z]+) ([a-z]+)/\2 \1/g' work.c code.cpp
  record sqlite sqlite3 :memory: "CREATE TABLE t AS SELECT value ->> 'id' AS id, value ->> 'tag' AS tag FROM json_each(readfile('data.json') || ''); CREATE INDEX i ON t(tag); SELECT a.tag, count(*) FROM t a JOIN t b USING (tag) GROUP BY 1"
  record tcl tclsh words.tcl
  record tidy tidy -xml -i data.xml
  record troff troff -man -Tutf8 -z text
  record vim vim -es -u NONE -c '%s/\v(\w+) (\w+)/\2 \1/' -c sort -c 'q!' text
  record xgettext xgettext -a -o - code.cpp work.c
record xmllint xmllint --xpath 'count(//item[tag = "t3" or @id > 700])' data.xml
  record xsltproc xsltproc sort.xsl data.xml
record zsh zsh -fc 'w=(${=$(<code.cpp)}); typeset -A n; for x in ${(o)w}; do n[${x:l}]+=1; done; print ${(ok)n}'
}
wait
