"""Schemathesis, against a server whose jobs no worker takes."""

import subprocess
import sys
from pathlib import Path

from tests.support.pictures import page, shot
from tests.support.serving import TOKEN, fill, running


def test_no_request_is_answered_with_a_5xx(place, redis_url, tmp_path):
    fill(place, *(page(f"p{n}", shot(f"boat{n}", f"Boat {n}")) for n in range(5)))
    with running("serve", "--index", place, "--broker", redis_url, "--token", TOKEN) as server:
        id = server.get("api/search").json()["results"][0]["id"]
        (tmp_path / "schemathesis.toml").write_text(
            f'[[operations]]\ninclude-path-regex = "/correction$"\nparameters = {{ id = "{id}" }}\n'
        )
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}openapi.json"]
        command += ["--checks", "not_a_server_error,response_schema_conformance", "--phases", "fuzzing"]
        command += ["--seed", "1", "--max-examples", "15", "--header", f"Authorization: Bearer {TOKEN}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr
