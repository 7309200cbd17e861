#!/bin/sh
# `make demo`: previews, makes and commits a move in a scratch copy of sample_repo/, then builds it.
set -eu
sample=$(cd "$(dirname "$0")/../sample_repo" && pwd)
scratch=$(mktemp -d "${TMPDIR:-/tmp}/relocate-demo.XXXXXX")

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

cp -R "$sample/." "$scratch"
cd "$scratch"
rm -rf build
# The demo must not depend on an identity, a signing key or hooks of the user's.
export GIT_CONFIG_GLOBAL=/dev/null GIT_PAGER=cat
git init -q -b main
git config user.name Demo
git config user.email demo@example.com
git add --all
git commit -q -m 'Add the sample project'

show relocate move --dry-run operators/detail operators/distributed
show relocate move --commit operators/detail operators/distributed
show git show --stat
show cmake -S . -B build -G Ninja -D TALLY_WITH_TRACE=ON
show cmake --build build
show ctest --test-dir build
printf '\nThe result is in %s\n' "$scratch"
