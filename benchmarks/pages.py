"""How long a job's page takes to open after 100 epochs and after 10,000."""

import time

import numpy as np

from benchmarks.measuring import SCRATCH, example, show
from tests.support.browser import launched, opened_pages
from tests.support.cluster import Cluster


def main() -> None:
    job = example("static_thigh", regions=[{"size": 16}] * 4, migration={"interval": 1})
    with Cluster(SCRATCH.name, f"sqlite:///{SCRATCH.name}/jobs.sqlite") as server:
        server.api()
        ids = [server.result(server.submit(job | {"stop": {"generations": n}}))["id"] for n in (100, 10_000)]
        with launched("chromium") as browser, opened_pages(browser, server) as page:

            def seconds(job_id: str) -> float:
                page.goto(f"{server.url}/#/jobs")
                page.locator("tbody tr").first.wait_for()
                started = time.perf_counter()
                page.goto(f"{server.url}/#/job/{job_id}")
                page.locator(".play").wait_for()
                return time.perf_counter() - started

            few, many = np.array([list(map(seconds, ids)) for _ in range(8)][1:]).T
    show("Seconds to open with 100 epochs", few)
    show("  times that with 10,000", many / few)


if __name__ == "__main__":
    main()
