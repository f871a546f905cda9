#!/bin/sh
# Counts the instructions of a base commit and of the working tree, and fails if the change exceeds a limit.
# Put your own commands in place of `make` and `./app`.
# usage: check-cost.sh BASE_COMMIT
set -eu
base=$(mktemp -d)
trap 'git worktree remove --force "$base"' EXIT
git worktree add --quiet --detach "$base" "$1"
for side in "$base" .; do
  (cd "$side" && make -s && profkit record -o cost.cg -- ./app)
done
profkit diff --rules cost.rules "$base/cost.cg" cost.cg -o cost.md
