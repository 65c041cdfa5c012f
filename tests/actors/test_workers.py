import pytest
import trio

from breezed.actors.workers import SearchWorkers
from breezed.errors import UpstreamError


@pytest.fixture
async def workers(nursery):
    nursery.start_soon((workers := SearchWorkers(1)).run)
    return workers


async def test_a_busy_session_does_not_starve_another(workers, autojump_clock):
    order = []

    async def submit(owner):
        await workers.submit(owner, lambda: trio.sleep(1))
        order.append(owner)

    async with trio.open_nursery() as nursery:
        for _ in range(10):
            nursery.start_soon(submit, "busy")
        await trio.sleep(0.5)
        nursery.start_soon(submit, "other")

    assert order.index("other") <= 2


async def test_a_job_dies_with_its_turn_and_one_that_crashes_costs_no_worker(
    workers, autojump_clock
):
    async def crash():
        raise KeyError

    with trio.move_on_after(1):
        await workers.submit("one", trio.sleep_forever)
    with trio.fail_after(1), pytest.raises(UpstreamError, match="KeyError"):
        await workers.submit("two", crash)
    with trio.fail_after(1):
        await workers.submit("three", trio.lowlevel.checkpoint)
