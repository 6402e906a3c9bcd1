import re

import pytest

import reference
from crossward.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_generated_files_are_current():
    stale = [
        file for file, text in reference.generated().items() if (ROOT / file).read_text() != text
    ]
    assert not stale, "run: python maintenance/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
