"""Upgrades what a release stored, in a process of its own, and compares the two versions' replies."""

import gzip
import json
import os
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.service import CHECKOUT, own_environment
from tests.stack.servers import new_database

DATA = Path(__file__).with_name("data")


@dataclass
class Upgrade:
    folder: Path
    # What `record.py` wrote down, and what `upgrade.py` saw.
    record: dict
    seen: dict


def read_record(path):
    """Practice is read at the addresses that it has today."""
    return json.loads(gzip.decompress(Path(path).read_bytes()).replace(b"/goes/", b"/practice-attempts/"))


def restore(folder, release, vendor="sqlite"):
    variables = {"DATABASE_URL": _new_database()} if vendor == "postgresql" else {}
    data = DATA / release / vendor
    return _upgrade(folder, data, "restore", data / "synthetic-backup.zip", **variables)


def migrate(folder, release):
    """The release's data folder, put together from its backup and any messages that were in its broker."""
    for archive in (DATA / release / "sqlite").glob("*.zip"):
        with ZipFile(archive) as files:
            files.extractall(folder / "data")
    (folder / "data/database").rename(folder / "data/roofmark.sqlite3")
    return _upgrade(folder, DATA / release / "sqlite", "migrate")


def _new_database():
    if not os.environ.get("ROOFMARK_TEST_STACK"):
        pytest.skip("it needs PostgreSQL; run `make test-stack`")
    return new_database(f"released_{uuid.uuid4().hex}")


def _upgrade(folder, data, *command, **variables):
    record, output = data / "record.json.gz", folder / "seen.json"
    site = {"ROOFMARK_SITE_URL": "http://testserver", "ROOFMARK_EMAIL_URL": "memorymail://"}
    subprocess.run(
        [sys.executable, "-m", "tests.released.upgrade", record, output, *command],
        env=own_environment(folder / "data", **site, **variables),
        cwd=CHECKOUT,
        check=True,
    )
    return Upgrade(folder, read_record(record), json.loads(output.read_text()))


def differences(old, new, path=""):
    """Where `new` lacks a value that `old` has. It may have more fields, and a history may show appeals."""
    if path.endswith(".history") and isinstance(new, list):
        new = [line for line in new if line["what"] != "Appealed."]
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "<missing>"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif old != new:
        yield f"{path}: {old!r} became {new!r}"
