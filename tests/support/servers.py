"""Real Redis and PostgreSQL servers, on free loopback ports and in temporary folders."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import redis

from tests.support.commands import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _answers(probe, failure):
    try:
        return probe()
    except failure:
        return False


class Redis:
    def __init__(self, host="127.0.0.1"):
        self.host, self.port = host, free_port()
        self.url = f"redis://{host}:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ["--bind", self.host, "--port", str(self.port), "--save", "", "--appendonly", "no"]
        self.process = subprocess.Popen(
            ["redis-server", *options, "--protected-mode", "no"], stdout=subprocess.DEVNULL
        )
        wait_for(lambda: _answers(self.client.ping, redis.RedisError), "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()


class Postgres:
    def __init__(self, host="127.0.0.1"):
        self.host, self.port = host, free_port()
        initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
        self._programs = Path(initdb).resolve().parent
        self._folder = tempfile.mkdtemp(prefix="maegeri-postgres-")
        self._options = {"cwd": self._folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        setup = ["-D", "data", "-A", "trust", "-U", "maegeri", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([self._programs / "initdb", *setup], check=True, **self._options)
        with Path(self._folder, "data", "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        self.start()

    def program(self, name):
        return self._programs / name

    def url(self, name="postgres"):
        return f"postgresql://maegeri@{self.host}:{self.port}/{name}"

    def new_database(self):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test_{uuid.uuid4().hex}')}")
        return self.url(name)

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-h", self.host, "-p", str(self.port), "-k", ""]
        self.process = subprocess.Popen(command, **self._options)
        wait_for(
            lambda: _answers(lambda: psycopg.connect(self.url()).close() is None, psycopg.Error), "PostgreSQL"
        )

    def stop(self):
        """Without a checkpoint, so that the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)
