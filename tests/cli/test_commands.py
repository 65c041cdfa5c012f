import contextlib
import json
import shutil
import socket
import sqlite3
import subprocess

import pytest

from tests.world import looks_up, refusal


def test_sessions_move_to_another_home_whole_and_only_once(home, world):
    url = world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    home.command("ask", "/search zorvath")
    exported = str(home.path / "all.jsonl")
    assert home.command("sessions", "export", "-o", exported).returncode == 0
    assert "never overwritten" in home.command("sessions", "export", "-o", exported).stderr
    assert "Imported 0 sessions" in home.command("sessions", "import", exported).stdout
    home.tables["server"]["data_dir"] = str(home.path / "other")

    reports = home.command("sessions", "import", exported, exported).stdout

    (row,) = map(
        json.loads, home.command("sessions", "list", "--json", "zorvath").stdout.splitlines()
    )
    assert "1 here already" in reports and row["messageCount"] == 2
    assert url in home.command("sessions", "export", row["id"], "--format", "md").stdout


def test_search_reads_no_page_and_read_reports_each_address(home, world):
    url = world.site("Zorvath", "It is tall.")
    found = json.loads(home.command("search", "--json", "zorvath").stdout)
    assert found == {"title": "Zorvath", "url": url, "snippet": "A snippet."} and not world.at(
        "/site"
    )

    read = map(
        json.loads, home.command("read", "--json", url, f"{world.url}/gone").stdout.splitlines()
    )

    assert [row.get("text") or row["error"][:8] for row in read] == ["It is tall.", "HTTP 404"]


def test_doctor_passes_and_then_names_what_broke(home, world):
    assert home.command("doctor").returncode == 0
    del world.models["chat"]
    world.routes["/ddg"] = refusal(500)

    result = home.command("doctor")

    assert (
        result.returncode == 1
        and "has no model `chat`" in result.stdout
        and "No backend works" in result.stdout
    )


def test_the_log_draws_a_turn_and_holds_no_words_unless_asked_to(home, world):
    world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    world.models["decide"] = looks_up("zorvath")
    home.command("ask", "How tall is Zorvath?")

    timeline = home.command("logs", "--run", "last").stdout
    assert all(
        stage in timeline for stage in ("web_search", "fetch_url", "pack", "check", "outcome: done")
    )
    assert (
        "zorvath" not in (logged := home.command("logs").stdout.lower()) and "/site" not in logged
    )

    home.tables["logging"] = {"include_text": True}
    home.command("ask", "How tall is Zorvath?")
    assert "zorvath" in home.command("logs", "--run", "last").stdout


def test_a_port_in_use_is_named_with_the_remedy(home):
    with socket.create_server(("127.0.0.1", home.port)):
        result = home.command("serve")

    assert result.returncode == 1 and "--port" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_installed_units_pass_systemds_own_check_and_are_removed_again(home):
    (home.path / "systemctl").write_text(f'#!/bin/sh\necho "$@" >>{home.path}/calls\n')
    (home.path / "systemctl").chmod(0o755)
    home.environ["PATH"] = str(home.path)
    awkward = shutil.copy(home.config_file(), home.path / '100% "my" $config.toml')
    assert home.command("service", "install", "--config", str(awkward)).returncode == 0
    units = sorted((home.path / ".config/systemd/user").iterdir())

    environ = {"HOME": str(home.path), "XDG_RUNTIME_DIR": str(home.path)}
    command = [shutil.which("systemd-analyze"), "--user", "--man=no", "verify", *units]
    verified = subprocess.run(command, env=environ, capture_output=True, text=True)

    assert verified.returncode == 0 and "breezed" not in verified.stderr, verified.stderr
    assert (
        f":{home.port}\n" in units[1].read_text()
        and "--user enable" in (home.path / "calls").read_text()
    )
    home.command("service", "uninstall")
    assert not any(unit.exists() for unit in units)


def test_a_damaged_message_costs_nothing_else(home):
    for question in ("Where is Tromsø?", "Another chat"):
        home.command("ask", "--no-web", question)
    with contextlib.closing(sqlite3.connect(home.data / "breezed.db")) as db, db:
        db.execute("UPDATE messages SET entry = x'7b00' WHERE seq = 2")

    exported = home.command("sessions", "export")

    assert "Tromsø" in exported.stdout and "Another chat" in exported.stdout
    assert "1 damaged message" in exported.stderr
    assert "Tromsø" in home.command("sessions", "list", "tromso").stdout


def test_a_full_disk_under_the_output_is_named(home):
    with open("/dev/full", "w") as full, home.popen("models", "list", stdout=full) as process:
        said = process.stderr.read().decode()

    assert "No space" in said and "Traceback" not in said


def test_check_names_the_encoding_of_a_draft_that_is_not_utf8(home):
    (draft := home.path / "draft.md").write_bytes("The café opens at nine.".encode("cp1252"))
    assert "Windows-1252" in home.command("check", str(draft)).stderr
