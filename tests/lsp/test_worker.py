"""The thread that plans."""

import threading

import pytest

from relocate.lsp.worker import Worker

pytestmark = [pytest.mark.asyncio, pytest.mark.quick]


@pytest.mark.parametrize(("has_more_to_do", "result"), [(True, None), (False, "done")])
async def test_an_interruption_stops_a_job_but_loses_no_result(has_more_to_do, result):
    worker, interruption = Worker(), threading.Event()

    def job():
        interruption.set()
        if has_more_to_do:
            worker.checkpoint()
        return "done"

    assert await worker.run_until(interruption, job) == result
    assert await worker.run(worker.checkpoint) is None
    worker.close()
