#!/usr/bin/env bash
# Installs the last commit with pip from a git URL, and runs the main job with it.
# It needs a Python that has scikit-build-core and pybind11.
set -euxo pipefail

checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Optimising would only take time.
python -m pip install --config-settings=cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0 --quiet --no-index --no-build-isolation --target site "git+file://$checkout"
[[ -e site/profkit/py.typed && -e site/profkit/_core.pyi ]]
[[ $(site/bin/profkit info "$checkout/testdata/writer.cg.zst") == *3,093,825,638* ]]
PYTHONPATH=site python - "$checkout/testdata/writer.cg.zst" <<'PYTHON'
import sys
import profkit

assert sum(profkit.load(sys.argv[1]).hide("libuno_*").top(0)["self"]) == 3_093_825_638
PYTHON
