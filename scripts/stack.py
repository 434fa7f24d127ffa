#!/usr/bin/env python3
"""Run real Redis, OpenSearch and an S3 server on loopback, without Docker (Linux).

    scripts/stack.py install                 fetch the programs from conda-forge with micromamba
    eval "$(scripts/stack.py start)"         start them, and set the CUTLINE_* variables
    scripts/stack.py kill redis              as a crash would; `start` brings back its data and port
    scripts/stack.py stop

CUTLINE_STACK names the folder of the programs. The servers outlive this script.
"""

import argparse
import base64
import email.utils
import fcntl
import hmac
import http.client
import json
import os
import pwd
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
PACKAGES = ["opensearch=3.5.0", "redis-server=8", "seaweedfs=4", "docker-compose"]
HOME = Path(tempfile.gettempdir()) / f"cutline-stack-{os.getuid()}"
PROGRAMS = Path(os.environ.get("CUTLINE_STACK") or HOME / "programs").absolute()
START_SECONDS = 240
STOP_SECONDS = 30


def installed() -> bool:
    return all((PROGRAMS / "bin" / name).exists() for name in ("redis-server", "opensearch", "weed"))


def install() -> None:
    if not installed():
        if not shutil.which("micromamba"):
            sys.exit("micromamba is not on PATH: install it, then run this again")
        verb = "install" if (PROGRAMS / "conda-meta").exists() else "create"
        channel = ["--override-channels", "-c", "conda-forge"]
        command = ["micromamba", verb, "-y", "-p", str(PROGRAMS), *channel, *PACKAGES]
        if subprocess.run(command, stdout=sys.stderr).returncode:
            sys.exit(f"micromamba could not install the servers in {PROGRAMS}")
    # The package leaves out these empty folders, and OpenSearch will not start without them.
    for name in ("plugins", "extensions"):
        (PROGRAMS / "libexec/opensearch" / name).mkdir(exist_ok=True)


def claim_home() -> None:
    """Anyone can make a folder of this name first, and we would run the programs in it."""
    HOME.mkdir(mode=0o755, exist_ok=True)
    if HOME.lstat().st_uid != os.getuid():
        sys.exit(f"{HOME} belongs to another user: set CUTLINE_STACK and give --state")


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def free_ports(count: int) -> list[int]:
    """Below the ephemeral range, so that no outgoing connection takes one while its server is down."""
    ports = filter(is_free, random.sample(range(20000, 32000), 1000))
    return [next(ports) for _ in range(count)]


def birth(pid: int) -> str | None:
    """What tells a live process from a later one with its id; None once it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, threads, started = fields[0], fields[17], fields[19]
    if state == "Z" and threads == "1":
        return None
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}/{started}"


def http_status(port: int, path: str, method: str = "GET", body: bytes | None = None, **headers: str) -> int:
    connection = http.client.HTTPConnection(HOST, port, timeout=10)
    try:
        connection.request(method, path, body, headers)
        return connection.getresponse().status
    finally:
        connection.close()


class Server:
    """One server's folder: its data, its log, its ports and the process that we started."""

    name: str
    usual_port: int
    inner_ports = 0

    def __init__(self, state: Path) -> None:
        self.folder = state / self.name
        self.log = self.folder / "output.log"
        self._file = state / f"{self.name}.json"
        self._record: dict[str, Any] = json.loads(self._file.read_text()) if self._file.exists() else {}

    def launch(self) -> subprocess.Popen[bytes]:
        raise NotImplementedError

    def answers(self) -> bool:
        raise NotImplementedError

    def variables(self) -> dict[str, str]:
        raise NotImplementedError

    @property
    def ports(self) -> list[int]:
        return list(self._record["ports"])

    @property
    def running(self) -> bool:
        return bool(self._record.get("birth")) and birth(self._record["pid"]) == self._record["birth"]

    def start(self, port: int | None, any_port: bool) -> None:
        if self.running:
            return
        spare, *inner = free_ports(1 + self.inner_ports)
        ports = self._record.get("ports") or [spare if any_port else self.usual_port, *inner]
        ports[0] = port or ports[0]
        for taken in (port for port in ports if not is_free(port)):
            sys.exit(f"{self.name} needs port {taken}, which is in use: see --free-ports, --{self.name}-port")
        self.folder.mkdir(exist_ok=True)
        self._record = {"ports": ports}
        pid = self.launch().pid
        self._record |= {"pid": pid, "birth": birth(pid)}
        self._file.write_text(json.dumps(self._record))

    def wait(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.running and time.monotonic() < deadline:
            try:
                if self.answers():
                    return
            except (OSError, http.client.HTTPException):
                pass  # Not listening yet.
            time.sleep(0.05)
        self.end(signal.SIGKILL)
        tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
        sys.exit(f"{self.name} did not start. The end of {self.log}:\n{tail}")

    def end(self, first: signal.Signals) -> None:
        for number in (first, signal.SIGKILL):
            if self.running:
                os.killpg(self._record["pid"], number)
            deadline = time.monotonic() + STOP_SECONDS
            while self.running and time.monotonic() < deadline:
                time.sleep(0.02)

    def _spawn(self, program: str, arguments: list[str], **options: Any) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [PROGRAMS / program, *arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )


class Redis(Server):
    name = "redis"
    usual_port = 6379

    def launch(self) -> subprocess.Popen[bytes]:
        settings = f"--bind {HOST} --port {self.ports[0]} --appendonly yes --maxmemory-policy noeviction"
        return self._spawn("bin/redis-server", [*settings.split(), "--save", "", "--databases", "256"])

    def answers(self) -> bool:
        with socket.create_connection((HOST, self.ports[0]), timeout=10) as connection:
            connection.sendall(b"PING\r\n")
            return connection.recv(64).startswith(b"+PONG")

    def variables(self) -> dict[str, str]:
        url = f"redis://{HOST}:{self.ports[0]}"
        return {"CUTLINE_BROKER": f"{url}/0", "CUTLINE_TEST_REDIS": url}


class OpenSearch(Server):
    name = "opensearch"
    usual_port = 9200
    inner_ports = 1

    def launch(self) -> subprocess.Popen[bytes]:
        self._configure()
        heap = os.environ.get("CUTLINE_STACK_HEAP", "1g")
        environment = {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "OPENSEARCH_JAVA_HOME": str(PROGRAMS / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(self.folder / "config"),
            "OPENSEARCH_TMPDIR": str(self.folder / "tmp"),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
        }
        return self._spawn("libexec/opensearch/bin/opensearch", [], env=environment, **self._account())

    def _configure(self) -> None:
        for name in ("data", "logs", "tmp"):
            (self.folder / name).mkdir(exist_ok=True)
        config = self.folder / "config"
        shutil.copytree(PROGRAMS / "libexec/opensearch/config", config, dirs_exist_ok=True)
        # These lines write dumps and logs beside the programs, which may be read-only.
        lines = (config / "jvm.options").read_text().splitlines(keepends=True)
        kept = [line for line in lines if "logs/" not in line and "HeapDump" not in line]
        (config / "jvm.options").write_text("".join(kept))
        settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": self.ports[0],
            "transport.port": self.ports[1],
            "path.data": str(self.folder / "data"),
            "path.logs": str(self.folder / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(json.dumps(settings, indent=2))

    def _account(self) -> dict[str, Any]:
        """OpenSearch refuses to run as root."""
        if os.getuid() != 0:
            return {}
        for parent in (*self.folder.resolve().parents, *(PROGRAMS / "bin").resolve().parents):
            if not parent.stat().st_mode & 0o001:
                sys.exit(f"OpenSearch runs as nobody, who cannot enter {parent}: choose another folder")
        nobody = pwd.getpwnam("nobody")
        for path in (self.folder, *self.folder.rglob("*")):
            os.lchown(path, nobody.pw_uid, nobody.pw_gid)
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def answers(self) -> bool:
        return http_status(self.ports[0], "/_cluster/health?wait_for_status=yellow&timeout=5s") == 200

    def variables(self) -> dict[str, str]:
        url = f"http://{HOST}:{self.ports[0]}"
        return {"CUTLINE_INDEX": f"{url}/photos", "CUTLINE_TEST_OPENSEARCH": url}


class S3(Server):
    """SeaweedFS with one bucket. The bucket's name is its access key and secret too."""

    name = "s3"
    usual_port = 8333
    inner_ports = 7
    bucket = "cutline"

    def launch(self) -> subprocess.Popen[bytes]:
        identity = {
            "name": self.bucket,
            "credentials": [{"accessKey": self.bucket, "secretKey": self.bucket}],
            "actions": ["Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("s3", "filer", "master", "volume")
        flags = [f"-{part}.port{kind}" for kind in ("", ".grpc") for part in parts]
        settings = (
            f"server -dir=. -ip={HOST} -ip.bind={HOST} -s3 -s3.ip.bind={HOST} -s3.config=s3.json "
            "-s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock "
            "-master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 "
            "-volume.max=200 -volume.minFreeSpace=0 -volume.preStopSeconds=0"
        )
        ports = [f"{flag}={port}" for flag, port in zip(flags, self.ports, strict=True)]
        # SeaweedFS would make an administrator of any AWS_* credentials that it inherits.
        return self._spawn("bin/weed", [*settings.split(), *ports], env={"PATH": os.defpath})

    def answers(self) -> bool:
        s3, filer = self.ports[:2]
        made = http_status(filer, f"/buckets/{self.bucket}/", "POST") in (201, 409)
        # It takes a first write at once, and then holds the next ones back for some 15 s.
        return made and all(self._takes_write(s3, f"/{self.bucket}/ready{n}") for n in range(4))

    def _takes_write(self, port: int, path: str) -> bool:
        date = email.utils.formatdate(usegmt=True)
        signature = hmac.digest(self.bucket.encode(), f"PUT\n\n\n{date}\n{path}".encode(), "sha1")
        login = f"AWS {self.bucket}:{base64.b64encode(signature).decode()}"  # A version 2 signature.
        return http_status(port, path, "PUT", b"ready", Date=date, Authorization=login) == 200

    def variables(self) -> dict[str, str]:
        url = f"http://{HOST}:{self.ports[0]}"
        return {
            "CUTLINE_BLOBS": f"s3://{self.bucket}/blobs",
            "CUTLINE_TEST_S3": url,
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": self.bucket,
            "AWS_SECRET_ACCESS_KEY": self.bucket,
        }


SERVERS = {server.name: server for server in (Redis, OpenSearch, S3)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["install", "start", "stop", "kill", "restart", "env"])
    parser.add_argument("servers", nargs="*", metavar="SERVER", help=f"{', '.join(SERVERS)} (default: all)")
    parser.add_argument("--state", type=Path, default=HOME / "state", help="data and logs (%(default)s)")
    parser.add_argument("--free-ports", action="store_true", help="choose unused ports at the first start")
    for name, server in SERVERS.items():
        parser.add_argument(f"--{name}-port", type=int, metavar="N", help=f"default: {server.usual_port}")
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.servers) - set(SERVERS):
        parser.error(f"no server is called {name}: choose from {', '.join(SERVERS)}")
    return arguments


def control(arguments: argparse.Namespace, state: Path) -> None:
    servers = [SERVERS[name](state) for name in dict.fromkeys(arguments.servers or SERVERS)]
    if arguments.action in ("stop", "kill", "restart"):
        for server in servers:
            server.end(signal.SIGKILL if arguments.action == "kill" else signal.SIGTERM)
    if arguments.action in ("start", "restart"):
        install()
        for server in servers:
            server.start(getattr(arguments, f"{server.name}_port"), arguments.free_ports)
        for server in servers:
            server.wait()
    for server in servers:
        if server.running:
            print("\n".join(f"export {name}={value}" for name, value in server.variables().items()))


def main() -> None:
    arguments = parse_arguments()
    state = arguments.state.absolute()
    os.umask(0o022)  # `nobody` must be able to read what we write.
    if HOME in (*PROGRAMS.parents, *state.parents):
        claim_home()
    if arguments.action == "install":
        install()
        return
    state.mkdir(parents=True, exist_ok=True)
    with (state / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        control(arguments, state)


if __name__ == "__main__":
    main()
