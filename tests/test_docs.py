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


@pytest.mark.parametrize("program", sorted(ROOT.glob("docs/examples/*.py")), ids=lambda p: p.stem)
def test_the_example_programs_print_the_same_with_numpy(program):
    source = program.read_text("utf-8")
    with_numpy = source.replace("import fftmod as fft", "from numpy import fft")
    assert with_numpy != source
    assert run_python("-c", source).stdout == run_python("-c", with_numpy).stdout != ""
