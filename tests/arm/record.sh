#!/usr/bin/env bash
# usage: record.sh FOLDER [few]
# Builds testdata/programs/snapshots.c for Arm in several ways, and runs each under qemu. FOLDER gets each program, and
# beside it what it printed. With "few" these are the three that testdata/arm keeps.
set -euo pipefail

cp "$(dirname "$0")/../../testdata/programs/snapshots.c" "$1"
cd "$1"

# usage: record NAME TRIPLE COMPILER_OPTION...
record() {
  "$2-gcc" -funwind-tables -ffile-prefix-map="$PWD"=. snapshots.c -o "$1" "${@:3}"
  # Only the call frame information is to remain of -g.
  [[ $1 != *-cfi* ]] || "$2-objcopy" --remove-section '.ARM.exidx' --remove-section '.ARM.extab' "$1" "$1.without" 2>/dev/null
  env -i "$(command -v "qemu-${2%%-*}")" -cpu max -L "/usr/$2" "./$1" | zstd -qf -19 -o "$1.txt.zst"
  [[ $1 != *-cfi* ]] || mv "$1.without" "$1"
}

aarch64=aarch64-linux-gnu arm=arm-linux-gnueabihf
record aarch64-signed $aarch64 -O2 -mbranch-protection=standard -Wl,-z,max-page-size=4096
record arm-thumb $arm -O2 -mthumb
record arm-cfi $arm -O2 -marm -g1
if [[ ${2:-} != few ]]; then
  for level in O0 O1 Os O3; do
    record aarch64-$level $aarch64 -$level
    record aarch64-no-frame-pointer-$level $aarch64 -$level -fomit-frame-pointer
    record aarch64-static-$level $aarch64 -$level -static -mbranch-protection=pac-ret+leaf
    record arm-thumb-$level $arm -$level -mthumb
    record arm-wide-$level $arm -$level -marm
    record arm-static-$level $arm -$level -static
    record arm-cfi-$level $arm -$level -g
  done
fi
rm snapshots.c
