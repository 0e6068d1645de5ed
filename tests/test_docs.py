"""The examples in the user's manual run as they stand."""

import re
from pathlib import Path

import pytest
from support import run_python

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/configuration.md"])
def test_the_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    run_python("-W", "error", "-c", "\n".join(examples))
