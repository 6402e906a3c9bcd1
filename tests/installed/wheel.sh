#!/usr/bin/env bash
# Installs the built wheel into a new environment, and follows the walk-through outside the checkout.
#   tests/installed/wheel.sh VENV
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
venv=$1
"$checkout/.venv/bin/python" -m build --wheel --outdir "$venv-dist" "$checkout" >/dev/null
"$checkout/.venv/bin/python" -m venv "$venv"
"$venv/bin/pip" install --quiet -c "$checkout/envs/requirements.txt" "$(echo "$venv"-dist/*.whl)[slurm]"
CROSSWARD_BIN="$venv/bin" "$checkout/.venv/bin/pytest" -q "$checkout/tests/test_walkthrough.py"
