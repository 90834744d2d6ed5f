"""Throwaway PostgreSQL, Redis and S3 servers on the loopback address."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import boto3
import psycopg
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.service import MANAGE, free_port, kept_until_a_migration_changes, own_environment, wait_for

HOST = "127.0.0.1"


class MissingProgramError(RuntimeError):
    pass


def program(name):
    """Debian keeps PostgreSQL's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debian[-1] if debian else shutil.which(name)
    if not found:
        raise MissingProgramError(f"{name} is not installed")
    return str(found)


class Server:
    """Use it in a `with`. In between, a test may stop and start it, on the same port."""

    stop_signal = signal.SIGKILL
    # PostgreSQL refuses to run as root.
    user = None
    port = None

    def __enter__(self):
        self.port = self.port or free_port()
        with contextlib.ExitStack() as cleanup:
            self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="roofmark-stack-")))
            if self.user:
                shutil.chown(self.folder, self.user)
            self.process = None
            cleanup.callback(self.stop)
            self.prepare()
            self.start()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def prepare(self):
        """Whatever must be done once, before the first start."""

    def start(self):
        if self.process and self.process.poll() is None:
            return
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        wait_for(lambda: self.process.poll() is not None or self.answers())
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


class Postgres(Server):
    stop_signal = signal.SIGQUIT
    user = "nobody" if os.geteuid() == 0 else None

    def __init__(self, *, durable=False):
        self.durable = durable

    @property
    def url(self):
        return f"postgres://roofmark@{HOST}:{self.port}/postgres"

    def prepare(self):
        self.initdb("--username=roofmark", "--auth=trust")

    def initdb(self, *options):
        subprocess.run(
            [program("initdb"), *options, "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync", "data"],
            cwd=self.folder,
            user=self.user,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def command(self):
        # A test commits nothing, so autovacuum would call full tables empty, and a join then takes minutes.
        as_in_production = "on" if self.durable else "off"
        return [
            program("postgres"),
            "-D",
            "data",
            "-h",
            HOST,
            "-p",
            str(self.port),
            "-k",
            "",
            f"--fsync={as_in_production}",
            f"--full_page_writes={as_in_production}",
            f"--autovacuum={as_in_production}",
        ]

    def answers(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


def new_database(name):
    """On the PostgreSQL of `make test-stack`. Returns its address."""
    server = os.environ["DATABASE_URL"]
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f'CREATE DATABASE "{name}"')
    return f"{server.rpartition('/')[0]}/{name}"


def fill_with_empty_tables(url):
    """Leaves a PostgreSQL database as `migrate` would."""
    restore = [program("psql"), "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
    dump = kept_until_a_migration_changes("sql", _migrate_and_dump)
    subprocess.run(restore, input=dump, stdout=subprocess.DEVNULL, check=True)


def _migrate_and_dump():
    with Postgres() as postgres:
        environment = own_environment(postgres.folder / "roofmark", DATABASE_URL=postgres.url)
        subprocess.run([*MANAGE, "migrate", "--verbosity=0"], env=environment, check=True)
        return subprocess.check_output([program("pg_dump"), "--no-owner", postgres.url])


class Redis(Server):
    """It keeps nothing on disk, so a restart loses every message."""

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", HOST, "--port", str(self.port), "--save", ""]


class S3(Server):
    """SeaweedFS, which checks each request's signature as any S3 store does."""

    bucket = "roofmark"

    @property
    def variables(self):
        return {
            "ROOFMARK_S3_BUCKET": self.bucket,
            "ROOFMARK_S3_ENDPOINT_URL": f"http://{HOST}:{self.port}",
            "ROOFMARK_S3_REGION": "us-east-1",
            "ROOFMARK_S3_ACCESS_KEY": "roofmark",
            "ROOFMARK_S3_SECRET_KEY": self.secret,
        }

    def prepare(self):
        self.secret = secrets.token_hex(16)
        credentials = [{"accessKey": "roofmark", "secretKey": self.secret}]
        identity = {
            "name": "roofmark",
            "credentials": credentials,
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def command(self):
        ports = [
            f"-{part}.port{kind}={free_port()}"
            for part in ("master", "volume", "filer")
            for kind in ("", ".grpc")
        ]
        s3 = [
            "-s3",
            "-s3.config=s3.json",
            "-s3.port.iceberg=0",
            f"-s3.port={self.port}",
            f"-s3.port.grpc={free_port()}",
        ]
        place = [
            "-dir=.",
            f"-ip={HOST}",
            f"-ip.bind={HOST}",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=50",
        ]
        return [program("weed"), "server", "-master.telemetry=false", *place, *ports, *s3]

    def answers(self):
        client = boto3.client(
            "s3",
            endpoint_url=self.variables["ROOFMARK_S3_ENDPOINT_URL"],
            region_name="us-east-1",
            aws_access_key_id="roofmark",
            aws_secret_access_key=self.secret,
            config=Config(retries={"max_attempts": 0}),
        )
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=self.bucket)
            client.put_object(Bucket=self.bucket, Key="ready", Body=b"ready")
            client.delete_object(Bucket=self.bucket, Key="ready")
        except (BotoCoreError, ClientError):
            return False
        return True
