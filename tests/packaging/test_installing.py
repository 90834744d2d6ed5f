"""The package as a user installs it: in a new virtualenv, far from the checkout."""

import os
import re
import signal
import subprocess
import sys
import venv
import zipfile
from contextlib import suppress

import psutil
import pytest
import requests

from tests.service import CHECKOUT, browse_from_form, serving, wait_for

pytestmark = pytest.mark.skipif(
    not os.environ.get("TEST_WHEEL"), reason="it downloads every dependency; run `make test-wheel`"
)

NOT_SHIPPED = ("benchmarks", "tests")


def output_of(*command, cwd=None):
    return subprocess.check_output(command, cwd=cwd, text=True)


@pytest.fixture(scope="module", autouse=True)
def plain_python_environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        # pip is told to compile nothing, so each module must be cached when it is first imported.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source distribution, which must therefore be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    output_of(sys.executable, "-m", "build", "--outdir", folder, CHECKOUT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The new virtualenv's `bin`."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True, upgrade_deps=True)
    return folder / "bin"


@pytest.fixture(scope="module")
def demo(wheel, programs, tmp_path_factory):
    output_of(
        programs / "pip",
        "--quiet",
        "install",
        "--no-compile",
        "--constraint",
        CHECKOUT / "requirements.txt",
        wheel,
    )
    with serving(
        tmp_path_factory.mktemp("elsewhere"), "--demo", program=[programs / "roofmark"], is_first_start=True
    ) as service:
        yield service


@pytest.fixture(scope="module")
def browser_session(demo):
    password = re.search(r"demo-candidate +([0-9a-f]{16})", demo.log.read_text())[1]
    return browse_from_form(f"{demo.url}/accounts/login/", login="demo-candidate", password=password)


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(wheel):
    packages = [path.parent.name for path in CHECKOUT.glob("*/__init__.py")]
    shipped = [package for package in packages if package not in NOT_SHIPPED]
    files = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", *shipped, cwd=CHECKOUT)
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == set(files.splitlines())


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_installing_from_git_gives_the_same_files_as_the_wheel(wheel, tmp_path):
    if output_of("git", "status", "--porcelain", cwd=CHECKOUT):
        pytest.skip("the checkout has changes that are not committed")
    output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+{CHECKOUT.as_uri()}", cwd=tmp_path)
    assert contents(next(tmp_path.glob("*.whl"))) == contents(wheel)


def test_the_demo_passes_m0_rejects_m1_on_a_cpu_and_draws_its_charts(demo, browser_session):
    def both_graded():
        listed = browser_session.get(f"{demo.url}/api/v1/submissions/").json()["results"]
        graded = {each["lab"]: each for each in listed if each["state"] == "graded"}
        return graded if len(graded) == 2 else None

    graded = wait_for(both_graded, seconds=300)
    assert (graded["m0"]["verdict"], graded["m1"]["verdict"]) == ("passed", "rejected")
    rejection = browser_session.get(f"{demo.url}/api/v1/submissions/{graded['m1']['id']}/report/").json()
    assert rejection["findings"][0]["check"] == "device.cpu-substitute"

    report = f"{demo.url}/submissions/{graded['m0']['id']}/"
    chart = wait_for(
        lambda: re.search(r"/submissions/[\w-]+/charts/[\w-]+\.png", browser_session.get(report).text)
    )
    assert browser_session.get(demo.url + chart[0]).content.startswith(b"\x89PNG")


@pytest.mark.parametrize("path", ["/", "/modules/m1/", "/labs/m0/", "/api/docs/"])
def test_a_page_and_its_static_files_are_served(demo, browser_session, path):
    page = browser_session.get(demo.url + path, allow_redirects=False)
    assert page.status_code == 200
    static_files = re.findall(r'"(/static/[^"]+)"', page.text)
    assert {requests.get(demo.url + each).status_code for each in static_files} == {200}


def test_the_downloaded_labkit_runs_a_lab(demo, programs, tmp_path):
    (tmp_path / "labkit.pyz").write_bytes(requests.get(f"{demo.url}/labkit.pyz").content)
    run = ["run", "m0", "--quick", "--offline", "--out", "lab"]
    output_of(programs / "python", "labkit.pyz", *run, cwd=tmp_path)
    assert (tmp_path / "lab" / "results.json").exists()


def group_is_gone(leader):
    for process in psutil.process_iter(["status"]):
        with suppress(ProcessLookupError):
            if os.getpgid(process.pid) == leader and process.info["status"] != psutil.STATUS_ZOMBIE:
                return False
    return True


def test_ctrl_c_stops_everything(demo):
    """It comes last, as the others need the demo."""
    assert not group_is_gone(demo.process.pid)
    os.killpg(demo.process.pid, signal.SIGINT)
    assert demo.process.wait(120) == 0
    assert wait_for(lambda: group_is_gone(demo.process.pid))
    assert re.search(r"demo-reviewer +[0-9a-f]{16}", demo.log.read_text())
    assert "Traceback" not in demo.log.read_text()
