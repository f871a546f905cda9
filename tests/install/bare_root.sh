#!/usr/bin/env bash
# usage: bare_root.sh FOLDER
# Runs the archive and the wheel that are in FOLDER, in a fresh Debian that has nothing but Python. It needs root.
set -euxo pipefail

packages=$(realpath "$1")
testdata=$(realpath "$(dirname "$0")/../../testdata")
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

debootstrap --variant=minbase --include=python3-venv bookworm "$root" >/dev/null
cp "$packages"/profkit-*.{tar.gz,whl} "$testdata/writer.cg.zst" "$root/opt"
# The loader asks /proc where the program is. Without /proc, it takes that from LD_ORIGIN_PATH.
chroot "$root" /bin/bash -euxo pipefail <<'INSIDE'
cd /opt
folds() {
  "$@" fold --hide 'libuno_*' writer.cg.zst -o folded.profdb
  [[ $("$@" info folded.profdb) == *3,093,825,638* ]]
  rm folded.profdb
}

mkdir 'any place'
tar --extract --file profkit-*.tar.gz --directory 'any place' --strip-components 1
folds env LD_ORIGIN_PATH='/opt/any place/bin' 'any place/bin/profkit'
# Even a bare Debian has libraries such as libzstd, which another system may lack.
outside=$(/lib*/ld-linux-*.so.? --list '/opt/any place/bin/profkit' | grep '=>' | grep -v -e 'any place' -Ee 'lib(c|m|dl).so') || true
[[ -z $outside ]]

python3 -m venv env
env/bin/pip install --quiet --no-index profkit-*.whl
folds env LD_ORIGIN_PATH="$(echo /opt/env/lib/python3*/site-packages/profkit.scripts)" env/bin/profkit
env/bin/python -c 'import profkit; assert sum(profkit.load("writer.cg.zst").hide("libuno_*").top(0)["self"]) == 3_093_825_638'
INSIDE
