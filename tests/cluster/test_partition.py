"""A worker on another host, whose cable is pulled. Both hosts are network namespaces with no other route."""

import contextlib
import ctypes
import os
import subprocess
import sys
import time

import pytest

import maegeri
from tests.support.cluster import Cluster, log_lines
from tests.support.commands import MAEGERI, essence, wait_for
from tests.support.samples import thigh_job
from tests.support.servers import Postgres, Redis

SERVERS, REMOTE = f"maegeri-servers-{os.getpid()}", f"maegeri-remote-{os.getpid()}"
ADDRESSES = {SERVERS: "192.0.2.1", REMOTE: "192.0.2.2"}
pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(
        sys.platform != "linux" or os.geteuid() != 0, reason="network namespaces need root on Linux"
    ),
]


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


def enter(namespace):
    """Moves this thread, and so the processes that it starts, into the namespace that is open as a file."""
    assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0


@pytest.fixture
def two_hosts(tmp_path, own_database):
    with contextlib.ExitStack() as stack:
        for name in ADDRESSES:
            ip(f"netns add {name}")
            stack.callback(ip, f"netns delete {name}")
        ip(f"-n {SERVERS} link add cable type veth peer name cable netns {REMOTE}")
        for name, address in ADDRESSES.items():
            for command in (f"address add {address}/30 dev cable", "link set cable up", "link set lo up"):
                ip(f"-n {name} {command}")
        stack.callback(enter, stack.enter_context(open("/proc/thread-self/ns/net")))
        enter(stack.enter_context(open(f"/run/netns/{SERVERS}")))
        stack.callback((redis := Redis(ADDRESSES[SERVERS])).stop)
        stack.callback((postgres := Postgres(ADDRESSES[SERVERS])).remove)
        yield stack.enter_context(Cluster(tmp_path, postgres.new_database(), redis.url))


@pytest.mark.parametrize("seconds", [6, 40], ids=["connections survive", "connections time out"])
def test_a_worker_that_is_cut_off_and_reconnected_changes_nothing(two_hosts, seconds):
    cluster, job = two_hosts, thigh_job(runs=2, stop={"evaluations": 2_000_000})
    remote = cluster.worker(program=["ip", "netns", "exec", REMOTE, *MAEGERI])
    coordinator, _ = cluster.coordinator(), cluster.api()
    job_id = cluster.submit(job)
    wait_for(lambda: cluster.get(job_id)["evaluations"] > 400_000, "the job to get going")
    wait_for(lambda: 'maegeri_slices{state="leased"} 1.0' in cluster.http.get("/metrics").text, "a lease")

    ip(f"-n {SERVERS} link set cable down")
    wait_for(lambda: "Took back a lost slice" in coordinator.log.read_text(), "the lease to run out")
    # Another worker moves the job on meanwhile, so that what the remote one holds is out of date.
    local, before = cluster.worker(), cluster.get(job_id)["evaluations"]
    wait_for(lambda: cluster.get(job_id)["evaluations"] > before + 800_000, "the other worker")
    cluster.kill(local)
    time.sleep(seconds)
    assert cluster.get(job_id)["state"] == "running"
    ip(f"-n {SERVERS} link set cable up")

    assert essence(cluster.result(job_id)) == essence(maegeri.optimize(job).to_dict())
    wait_for(
        lambda: "The job is finished" in [line["message"] for line in log_lines(remote)], "its last word"
    )
