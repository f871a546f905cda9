#!/usr/bin/env bash
# usage: package.sh BUILD_FOLDER
# Builds the .deb, unpacks it outside the checkout, and uses what is in it.
set -euxo pipefail

testdata=$(realpath "$(dirname "$0")/../../testdata")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$1/CPackConfig.cmake" -B .
[[ $(dpkg-deb --field profkit_*.deb Depends) == *libre2*libsqlite3* ]]
dpkg-deb --extract profkit_*.deb root
root/usr/bin/profkit fold --hide 'libuno_*' "$testdata/writer.cg.zst" -o folded.cg
[[ $(root/usr/bin/profkit info folded.cg) == *3,093,825,638* ]]
[[ $(zcat root/usr/share/man/man1/profkit.1.gz) == *'hide\-function'* ]]
zsh -n root/usr/share/zsh/vendor-completions/_profkit

# shellcheck source=/dev/null
source root/usr/share/bash-completion/completions/profkit
completions() {
  COMP_WORDS=(profkit "$@") COMP_CWORD=$#
  _profkit
  echo "${COMPREPLY[*]}"
}
[[ $(completions di) == diff ]]
[[ $(completions top --bou) == --bounds ]]
[[ $(completions top --sort '') == 'self inclusive calls name' ]]
