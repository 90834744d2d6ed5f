"""What every template's forms must have."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
FORM = re.compile(r"(<form\b.*?(?<! )>)(.*?)</form>", re.DOTALL)
# A form of a cohort's terms gets its `seen` from refusal.html.
SAYS_WHAT_WAS_SEEN = re.compile(r'name="seen|form\.seen|cohorts/refusal\.html')


def test_no_browser_puts_old_values_beside_a_fresh_seen():
    tags = [
        (template.name, tag)
        for template in ROOT.glob("*/templates/**/*.html")
        for tag, content in FORM.findall(template.read_text())
        if SAYS_WHAT_WAS_SEEN.search(content)
    ]
    assert len(tags) > 10
    assert [name for name, tag in tags if 'autocomplete="off"' not in tag] == []
