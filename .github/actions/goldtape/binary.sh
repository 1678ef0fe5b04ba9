#!/usr/bin/env bash
# The Action's steps that come before there is a goldtape to run.
set -euo pipefail
cd "$(dirname "$0")/../../.."

# Every file that can reach the binary, by name and content. An action's download has no .git.
source_hash() {
  local files
  files=$(find . \( -name '.?*' -o -name testdata -o -name node_modules -o -name __pycache__ -o -path ./bin -o -path ./docs -o -path ./examples -o -path ./test \) -prune \
    -o -type f ! -name '*_test.go' -print | LC_ALL=C sort)
  files+=$'\n'./.github/actions/goldtape/binary.sh
  { echo "$files" && git hash-object --no-filters --stdin-paths <<<"$files"; } | git hash-object --stdin
}

identify() {
  local key binary
  if ! command -v git >/dev/null; then
    echo "::error title=goldtape::This runner has no git. Install it before actions/checkout." >&2
    exit 2
  fi
  key=goldtape-binary-$RUNNER_OS-$RUNNER_ARCH-$(source_hash)
  binary=$RUNNER_TEMP/$key/goldtape
  [ "$RUNNER_OS" != Windows ] || binary+=.exe
  echo "key=$key"
  echo "binary=$binary"
  [ ! -x "$binary" ] || echo "present=true"
  # Any Go that knows GOTOOLCHAIN can fetch the one that go.mod asks for, and PATH stays as it is.
  if [ -z "$(GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null)" ]; then
    echo "go=$(awk '$1 == "go" { print $2 }' go.mod)"
  fi
}

# The caches are the job's own only if it names them, so that setup-go does not save our modules.
build() {
  local scratch=$RUNNER_TEMP/goldtape-go
  unset GOROOT
  GOCACHE=${GOCACHE:-$scratch/build} GOMODCACHE=${GOMODCACHE:-$scratch/modules} CGO_ENABLED=${CGO_ENABLED:-0} \
    GOTOOLCHAIN=auto GOWORK=off GOOS='' GOARCH='' GOFLAGS='-modcacherw -buildvcs=false' \
    go build -trimpath -ldflags='-s -w' -o "$GOLDTAPE" ./cmd/goldtape
}

case $1 in
identify) identify >>"$GITHUB_OUTPUT" ;;
build) build ;;
esac
