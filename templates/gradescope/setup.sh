#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends @PACKAGES@

# A casemark that cannot start should fail the image, not a student's submission.
chmod +x "$here/casemark"
"$here/casemark" --version
"$here/casemark" doctor --assignment "$here/assignment" || true
