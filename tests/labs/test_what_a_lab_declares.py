"""A lab's own kinds, results, steps and leaderboard, and a private lab that has a built-in one's id."""

import ast
import io
import json
import zipfile
from dataclasses import replace

import pytest

from grader import curriculum
from grader.labs.definitions import labs
from grader.questions import Bank, Module
from grader.syntax import parse_module
from labkit import summary
from labkit.archive import zipped
from labs.actions.submitting import submit_bundle
from tests.assess.helpers import set_rules
from tests.grader.checks.outcome import finding, objections
from tests.labs.examples import TRANSFER, installed_copy
from tests.labs.helpers import graded
from tests.labs.test_private_labs import synthetic_copy
from tests.synthetic.serving import synthetic_m5
from tests.workers import run_workers

DECLARING = """\
class CopyRunner(Runner):
    from labkit.results import OwnResult

    own_kinds = {"hash": "Hashes"}
    own_results = (OwnResult("salt", {"type": "integer"}, int),)
"""


def test_a_private_lab_declares_a_kind_and_a_result(monkeypatch, tmp_path, client):
    installed_copy("copy", tmp_path / "salty", monkeypatch, runner=("class CopyRunner(Runner):\n", DECLARING))
    copies = synthetic_copy("salty")
    hashes = replace(copies.results.measurements[0], kind="hash", bytes=None, count=6, samples_s=(1, 2, 3))
    bundle = copies.with_results(measurements=(*copies.results.measurements, hashes))
    assert "'salt' is a required" in finding(bundle.graded(), "files.results").message
    assert objections(bundle.with_results(own={"salt": 7}).graded()) == {}
    assert "3 /s" in summary.render(bundle.results).partition("Hashes")[2]
    assert '"salt"' in client.get("/schemas/results-v1.json").text


def test_a_private_lab_hides_a_built_in_one(candidate, client, monkeypatch, tmp_path):
    folder = installed_copy("copy", tmp_path / "m5", monkeypatch)
    set_rules(candidate, module_ids=["m5"])
    assert graded(candidate, synthetic_copy("m5"), "m5").verdict == "passed"
    with zipfile.ZipFile(io.BytesIO(client.get("/labkit.pyz").content)) as pyz:
        assert pyz.read("labkit/labs/m5/runner.py") == (folder / "runner.py").read_bytes()


def test_so_does_one_with_no_runner(candidate, monkeypatch, tmp_path):
    installed_copy("transfer", tmp_path / "m5", monkeypatch)
    set_rules(candidate, module_ids=["m5"])
    submission = submit_bundle(candidate, labs()["m5"], io.BytesIO(zipped(TRANSFER)))
    run_workers(("grading",))
    submission.refresh_from_db()
    assert (submission.verdict, labs()["m5"].has_runner) == ("passed", False)


@pytest.mark.parametrize("has_a_module", [False, True])
def test_a_built_in_module_never_offers_the_private_lab(has_a_module, monkeypatch, tmp_path):
    folder = installed_copy("transfer", tmp_path / "m5", monkeypatch)
    modules = {"m5": Module("m5", "Built in", "", "m5", (), "")}
    if has_a_module:
        modules["ours"] = Module("ours", "Ours", "", "m5", (), "", is_private=True)
    monkeypatch.setattr(curriculum, "load_bank", lambda folders: Bank(modules))
    offering = [it for it in curriculum.curriculum((), [folder]).modules.values() if it.lab == "m5"]
    assert [(it.id, it.is_private) for it in offering] == [("ours" if has_a_module else "m5", True)]


def test_a_lab_ranks_by_a_figure_of_its_own(candidate, api, signed_in):
    set_rules(candidate, module_ids=["m5"], shows_leaderboards=True)
    assert graded(candidate, synthetic_m5(loads=(1, 2, 3)), "m5").verdict == "passed"
    path = f"/cohorts/{candidate.cohort_id}/leaderboards/m5/"
    [board] = (
        api(candidate)
        .put(f"/api/v1{path}", {"is_listed": True}, content_type="application/json")
        .json()["boards"]
    )
    [entry] = board["entries"]
    assert (board["device"], board["is_refereed"], entry["speed_up"]) == ("Tesla T4", False, None)
    assert entry["score"] == pytest.approx(100 * 9.65 / 14, rel=0.02)
    assert "Share of the floor" in signed_in(candidate).get(path).text


def test_a_labs_own_steps_replace_the_plain_run(candidate, signed_in):
    set_rules(candidate, module_ids=["m5"])
    browser = signed_in(candidate)
    page = browser.get("/labs/m5/").text
    assert ("llama-server" in page, "sbatch" in page) == (True, False)
    cells = json.loads(browser.get("/labs/m5/notebook.ipynb").content)["cells"]
    code = "\n".join(
        ast.unparse(parse_module("".join(it["source"]))) for it in cells if it["cell_type"] == "code"
    )
    assert code.count("labkit('run'") == code.count("'--endpoint'") == 1
