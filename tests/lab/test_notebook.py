"""The student's notebook runs as it stands, and its estimates find the true values."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

NOTEBOOK = Path(__file__).parents[2] / "docs" / "voles.ipynb"
FINDINGS = """
import json
print(json.dumps({
    "curve": abs(survival.evaluate(ages) - 0.95**ages).max(),
    "risks": [risks["cold"], risks["owl"]],
    "naive": dead["age"].mean(),
    "slope": [fit.slope, fit.stderr],
    "response": list(response),
}))
"""


def test_the_notebook_finds_the_truth(tmp_path, monkeypatch):
    nbformat.validate(notebook := nbformat.read(NOTEBOOK, 4))
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    (tmp_path / "cells.py").write_text("\n".join([*cells, FINDINGS]), encoding="utf-8")
    monkeypatch.setenv("MPLBACKEND", "Agg")
    printed = subprocess.check_output([sys.executable, "cells.py"], cwd=tmp_path)
    found = json.loads(printed.splitlines()[-1])
    assert found["curve"] < 0.025
    assert found["risks"] == pytest.approx([0.03, 0.02], rel=0.08)
    assert found["naive"] < 16
    assert found["slope"][0] == pytest.approx(0.6, abs=3 * found["slope"][1])
    assert 0.4 < found["response"][0] < 0.6 < found["response"][1] < 0.8
    assert (tmp_path / "selection" / "report.html").exists()
