import json
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from rich.console import Console

from breezed.cli.terminal import _markdown
from tests.rig import soon
from tests.world import HANG, looks_up, refusal, writes

FACT = "The Zorvath lighthouse is 47 m tall."


@pytest.fixture
def url(world):
    world.models["decide"] = looks_up("Zorvath lighthouse")
    world.models["chat"] = writes(
        "It is **47 m** tall [1].\x1b]0;owned\x07 It is 74 m tall [1]. <http://a/%1B%5B2J>"
    )
    return world.site("Zorvath\x1b[2J", FACT)


def test_piped_it_prints_plain_text_and_the_claims_that_failed(home, url):
    result = home.command("ask", "How", "tall?")

    assert (result.returncode, result.stderr) == (
        0,
        "Searching: Zorvath lighthouse\n",
    ) and "\x1b" not in result.stdout
    assert "**47 m**" in result.stdout and url in result.stdout
    assert re.search(r"! .*It is 74 m tall\.\n +Not found in the source", result.stdout)


def test_a_changed_fact_is_listed_though_the_model_cited_nothing(home, world, url):
    world.models["chat"] = writes("The Zorvath lighthouse is 74 m tall.")

    assert (
        "! The Zorvath lighthouse is 74 m tall.\n      Contradicted by the source"
        in home.command("ask", "How tall?").stdout
    )


def on_a_terminal(home, question):
    (screen, terminal), shown = pty.openpty(), b""
    home.environ["TERM"] = "xterm"
    with home.popen("ask", question, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        with (
            suppress(OSError),
            open(screen, "rb", buffering=0) as reader,
        ):  # Linux ends a terminal with an error.
            while more := reader.read(4096):
                shown += more
    assert process.returncode == 0
    return shown


def test_on_a_terminal_it_shows_its_search_and_renders_markdown(home, url):
    shown = on_a_terminal(home, "How tall?")

    assert b"Searching: Zorvath lighthouse" in shown and b"\x1b[1m47 m" in shown
    assert b"\x1b]0;" not in shown and b"\x1b[2J" not in shown


def test_piped_input_and_files_are_attached(home, world):
    (home.path / "notes.md").write_text("The keeper is called Oskar.")

    result = home.command(
        "ask", "--no-web", "--json", "--file", str(home.path / "notes.md"), "Who?", stdin=FACT
    )

    assert json.loads(result.stdout.splitlines()[-1])["type"] == "done"
    assert all(text in world.calls_to("chat")[0].prompt for text in (FACT, "Oskar"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--file", "gone.txt"], "Cannot read gone.txt"),
        (["--session", "typo"], "no session typo"),
        (["--model", "llama3"], "provider/id"),
        ([], "Check its key"),
    ],
)
def test_a_mistake_gets_one_line_and_no_traceback(home, world, arguments, said):
    world.models["chat"] = refusal(401)

    result = home.command("ask", *arguments, "Hi")

    assert result.returncode == 1 and said in result.stderr and result.stderr.count("\n") == 1


async def test_ctrl_c_stops_the_model_of_a_running_daemon(home, world):
    world.models["chat"] = writes("So far", HANG)
    with home.process(), home.popen("ask", "Hi", stdin=subprocess.DEVNULL) as ask:
        assert ask.stdout.read(6) == b"So far"
        ask.send_signal(signal.SIGINT)

        assert ask.wait(30) == 130 and not ask.stderr.read()
        await soon(lambda: world.calls_to("chat")[0].left)


def test_another_config_file_than_the_daemons_is_really_used(home, world):
    world.models["other"] = writes("The other.")
    other = home.path / "other.toml"
    other.write_text(home.config_file().read_text().replace("stub/chat", "stub/other"))
    with home.process():
        assert "The other." in home.command("ask", "--config", str(other), "Hi").stdout


def test_research_cannot_be_asked_for_without_the_web(home, world):
    assert (
        home.command("ask", "--no-web", "--research", "--yes", "Hi").returncode == 2
        and not world.seen
    )


def test_research_searches_only_once_it_is_approved(home, world, url):
    world.models["decide"] = writes('{"steps": ["Zorvath height"]}')

    assert "1. Zorvath height" in home.command(
        "ask", "--research", "How tall?"
    ).stdout and not world.at("/ddg")
    assert url in home.command("ask", "--research", "--yes", "How tall?").stdout


@pytest.mark.parametrize("arguments", [["--help"], ["ask", "Hi"]])
def test_beside_a_running_daemon_the_server_is_not_imported(home, arguments):
    with home.process():
        home.environ["PYTHONPROFILEIMPORTTIME"] = "1"
        result = home.command(*arguments)

    imported = set(re.findall(r"\| +(\S+)$", result.stderr, re.M))
    assert result.returncode == 0 and "breezed.cli" in imported
    assert imported.isdisjoint({"trio", "httpx", "quart", "hypercorn"})


def test_a_terminal_loses_nothing_of_deep_lists_long_cells_and_signs():
    console = Console(width=60, record=True)
    deep = "".join(f"{'  ' * n}- level{n}\n" for n in range(12))

    console.print(_markdown(f"{deep}\n2*3*4\n\n| a |\n|---|\n| {'q' * 90} |"))

    shown = console.export_text()
    assert "level11" in shown and "2*3*4" in shown and shown.count("q") == 90
