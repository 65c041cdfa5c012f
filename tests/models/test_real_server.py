"""The main job against a real llama.cpp. Optional: see docs/contributing.md."""

import socket
import subprocess
import time

import httpx
import pytest

from tests.conftest import REAL_ENVIRON

SERVER, GGUF = REAL_ENVIRON.get("LLAMA_SERVER"), REAL_ENVIRON.get("LLAMA_GGUF")


@pytest.fixture
def llama_server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [SERVER, "-m", GGUF, "--host", "127.0.0.1", "--port", str(port), "-c", "2048"]
    command += ["--alias", "small", "--temp", "0", "-n", "80", "--offline"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as http:
                while not http.get(f"http://127.0.0.1:{port}/health").is_success:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.model
@pytest.mark.skipif(not (SERVER and GGUF), reason="LLAMA_SERVER and LLAMA_GGUF are not set")
async def test_it_is_found_its_window_is_read_and_its_answer_is_checked(home, world, llama_server):
    world.site("Zorvath lighthouse", "The Zorvath lighthouse is 47 metres tall.")
    del home.tables["providers.stub"]
    home.tables |= {"providers.llamacpp": {"base_url": llama_server}, "models": {"detect": False}}

    async with home.daemon() as api:
        frames = await api.ask("/search How tall is the Zorvath lighthouse?")
        usage = (await api.command(frames.session, "context"))["usage"]
        decided = await api.ask("Who won the election in Zorvath this week?")

    assert frames.message["model"] == "llamacpp/small" and usage["contextWindow"] == 2048
    assert "47" in frames.text and frames.found["citations"][0]["verdict"] == "supported"
    assert "could not be decided" not in decided.notices
