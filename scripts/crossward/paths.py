"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package; a checkout has it two folders up.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RESOURCES = ROOT / "resources"
DEMO = ROOT / "config" / "demo.yaml"
DOWNLOADS = Path("resources/downloads/physionet2019")  # under the folder that a run starts in
