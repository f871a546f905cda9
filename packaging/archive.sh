#!/usr/bin/env bash
# usage: archive.sh BUILD_FOLDER RUNTIME_PREFIX OUTPUT_FOLDER
# Packs the program with every library but glibc, so that it runs wherever it is unpacked.
# RUNTIME_PREFIX has a libstdc++ and a libgcc that need an older glibc than the system's own do.
set -euo pipefail

build=$(realpath "$1") runtime=$(realpath "$2") output=$(realpath "$3")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

version=$("$build/bin/profkit" --version)
name=profkit-${version##* }-linux-$(uname -m)
top=$scratch/$name
libraries=$top/lib/profkit
licences=$top/share/doc/profkit/libraries
cmake --install "$build" --prefix "$top" --component Unspecified --strip >/dev/null
# The C++ library is for building against, which the .deb and `cmake --install` are for.
rm -r "${top:?}"/{include,lib*}
mkdir -p "$libraries" "$licences"

while read -r library _ path _; do
  case $library in
    libc.so.* | libm.so.*) ;;
    libstdc++.so.* | libgcc_s.so.*)
      cp "$runtime/lib/$library" "$libraries"
      strip "$libraries/$library"
      cp /usr/share/doc/libstdc++6/copyright "$licences/gcc"
      ;;
    *)
      cp "$path" "$libraries"
      owner=$(dpkg-query --search "*/$(basename "$(realpath "$path")")")
      cp "/usr/share/doc/${owner%%:*}/copyright" "$licences/${owner%%:*}"
      ;;
  esac
done < <(ldd "$top/bin/profkit" | grep '=>')

# An RPATH, unlike a RUNPATH, also serves the libraries' own needs, and LD_LIBRARY_PATH cannot override it.
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/../lib/profkit' "$top/bin/profkit"
patchelf --remove-rpath "$libraries"/*

tar --create --gzip --owner 0 --group 0 --file "$output/$name.tar.gz" --directory "$scratch" "$name"
glibc=$(objdump --dynamic-syms "$top/bin/profkit" "$libraries"/* | grep -o 'GLIBC_2[0-9.]*' | sort --version-sort | tail -n 1)
echo "$output/$name.tar.gz needs glibc ${glibc#GLIBC_}"
