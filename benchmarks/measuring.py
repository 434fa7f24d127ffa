"""What the benchmarks share: timing a whole process, and a web server that is never the bottleneck."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

CUTLINE = Path(sys.executable).with_name("cutline")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the process and all its children."""
    megabytes: float
    """The peak of the largest process."""
    output: str


def measure(*command, **options):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, status
        output.seek(0)
        errors.seek(0)
        assert status == 0, errors.read()[-2000:]
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def require_no_network():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("saved pages name real hosts, and other tools call home: run this under `unshare -rn`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@contextmanager
def nginx(folders, first_port=8101):
    """Serve each folder on a port of its own, and give their URLs."""
    ports = range(first_port, first_port + len(folders))
    servers = [f"server {{ listen 127.0.0.1:{p}; root {f}; }}" for p, f in zip(ports, folders, strict=True)]
    with tempfile.TemporaryDirectory() as home:
        Path(home, "nginx.conf").write_text(
            f"daemon off; master_process off; pid {home}/pid; events {{ worker_connections 4096; }}"
            "http { types { text/html html htm; image/jpeg jpg jpeg; image/png png; image/gif gif; }"
            f"access_log off; sendfile on; {' '.join(servers)} }}"
        )
        server = subprocess.Popen(["nginx", "-e", os.devnull, "-c", f"{home}/nginx.conf"])
        try:
            while not Path(home, "pid").exists():
                assert server.poll() is None, "nginx did not start"
                time.sleep(0.02)
            yield [f"http://127.0.0.1:{port}/" for port in ports]
        finally:
            server.terminate()
            server.wait()


def served_seeds(sites, urls):
    """The start pages in seeds.txt, each at the address of its own site."""
    roots = dict(zip((folder.name for folder in site_folders(sites)), urls, strict=True))
    lines = [line.partition("/") for line in (sites / "seeds.txt").read_text().split()]
    return [roots[site] + path for site, _, path in lines]


def site_folders(sites):
    return sorted(path for path in sites.iterdir() if path.is_dir())
