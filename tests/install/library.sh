#!/usr/bin/env bash
# usage: library.sh PREFIX
# Builds the installed C++ examples as another project would, and runs them.
set -euxo pipefail

testdata=$(realpath "$(dirname "$0")/../../testdata")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake -S "$1/share/doc/profkit/examples/cpp" -B . -G Ninja -DCMAKE_PREFIX_PATH="$1"
ninja
[[ $(./own_code "$testdata/callgrind/callgrind.out.callers2" /srv/job/cg/main ours.cg) == *$'\n8026 a\n'* ]]
[[ $(profkit info ours.cg) == *96,966* ]]
[[ $(./build_and_compare) == $'request render 40\nrequest load query 90\nquery changed by 30\ntoo slow' ]]
[[ $(./cycles "$testdata/xdebug/cachegrind.out.work") == '2 of 12 functions' ]]
