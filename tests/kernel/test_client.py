import pytest
import trio

from breezed.errors import UpstreamError
from breezed.kernel.client import Kernel, Readiness
from breezed.limits import KERNEL_OUTPUT_CHARS, KERNEL_RUN_SECONDS
from tests.rig import is_alive, soon


@pytest.fixture
async def kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "secret-1")
    monkeypatch.setenv("DESK_LOGIN", "secret-2")
    kernel = Kernel([str(tmp_path / "gone"), str(tmp_path)], frozenset({"DESK_LOGIN"}), Readiness())
    try:
        yield kernel
    finally:
        await kernel.stop()


async def test_it_keeps_its_state_has_no_keys_caps_its_output_and_leaves_nothing_behind(
    kernel, tmp_path
):
    first = await kernel.run(
        "import os, subprocess; child = subprocess.Popen(['sleep', '99']); print(os.environ)"
    )
    assert "PATH" in first.stdout and "secret-" not in first.stdout
    assert (await kernel.run("print(os.getcwd())")).stdout.strip() == str(tmp_path.resolve())
    assert (await kernel.run("1 / 0")).error.ename == "ZeroDivisionError"
    assert len((await kernel.run("print('x' * 10**6)")).stdout) < KERNEL_OUTPUT_CHARS + 100
    pids = (await kernel.run("print(os.getpid(), child.pid)")).stdout.split()

    await kernel.stop()

    await soon(lambda: not any(map(is_alive, pids)))


async def test_a_stop_or_the_time_limit_interrupts_the_code_and_keeps_the_variables(
    kernel, tmp_path, clock
):
    async def run(name):
        outputs.append(await kernel.run(f"open('{name}', 'w'); time.sleep(999)"))

    outputs = [await kernel.run("import time; kept = 47")]
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run, "stopped")
        await soon((tmp_path / "stopped").exists)
        nursery.cancel_scope.cancel()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(run, "late")
        await soon((tmp_path / "late").exists)
        clock.jump(KERNEL_RUN_SECONDS)

    assert outputs[-1].error.ename == "Timeout" and (await kernel.run("kept")).result == "47"


async def test_a_dead_kernel_is_restarted_and_says_so(kernel):
    assert (await kernel.run("import os; os._exit(1)")).error.ename == "KernelDied"

    after = await kernel.run("6 * 7")

    assert (after.result, after.kernel_restarted) == ("42", True)


async def test_a_kernel_that_cannot_start_shows_in_the_health(tmp_path):
    readiness = Readiness()
    with pytest.raises(UpstreamError, match="did not start"):
        await Kernel([str(tmp_path / "gone")], frozenset(), readiness).run("1")

    assert not readiness.health.ok
