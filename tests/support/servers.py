"""Real Redis, PostgreSQL and PgBouncer servers, on free loopback ports and in temporary folders."""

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
import trustme

from tests.support.commands import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _answers(probe, failure):
    try:
        return probe()
    except failure:
        return False


def _unprivileged_folder(program):
    """And how to start a program in it. PostgreSQL and PgBouncer refuse to run as root."""
    folder = tempfile.mkdtemp(prefix=f"maegeri-{program}-")
    options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    if os.geteuid() == 0:
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    return Path(folder), options


def _await_database(url):
    wait_for(lambda: _answers(lambda: psycopg.connect(url).close() is None, psycopg.Error), url)


class Certificate:
    """For one host, from an `authority` that is made on the spot and that nobody trusts unasked."""

    def __init__(self, folder, host="127.0.0.1"):
        issuer = trustme.CA()
        self.authority, self.with_key = Path(folder, f"{host}.ca.pem"), Path(folder, f"{host}.pem")
        issuer.cert_pem.write_to_path(self.authority)
        issuer.issue_cert(host).private_key_and_cert_chain_pem.write_to_path(self.with_key)


class Redis:
    def __init__(self, host="127.0.0.1", certificate=None, password=None):
        self.host, self.port = host, free_port()
        self.url = f"redis://{host}:{self.port}/0"
        self._options = ["--port", str(self.port)]
        unchecked = {}
        if certificate:
            self.url = f"rediss://{host}:{self.port}/0?ssl_ca_certs={certificate.authority}"
            self._options = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            self._options += ["--tls-cert-file", certificate.with_key, "--tls-key-file", certificate.with_key]
            unchecked = {"ssl_cert_reqs": "none"}
        self._options += ["--requirepass", password or ""]
        self.client = redis.Redis.from_url(self.url, password=password, **unchecked)
        self.start()

    def start(self):
        options = ["--bind", self.host, *self._options, "--save", "", "--appendonly", "no"]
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
        self._folder, self._options = _unprivileged_folder("postgres")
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
        _await_database(self.url())

    def stop(self):
        """Without a checkpoint, so that the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)


class PgBouncer:
    """In transaction mode and over TLS only. Its few sessions pass from client to client all the time."""

    def __init__(self, postgres):
        self.port = free_port()
        self._postgres = postgres
        self._folder, self._options = _unprivileged_folder("pgbouncer")
        self._certificate = Certificate(self._folder)
        settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "any",
            "pool_mode": "transaction",
            "default_pool_size": 3,
            "server_round_robin": 1,
            "server_login_retry": 1,
            "query_wait_timeout": 15,
            "client_tls_sslmode": "require",
            "client_tls_cert_file": self._certificate.with_key,
            "client_tls_key_file": self._certificate.with_key,
        }
        lines = ["[databases]", f"* = host={postgres.host} port={postgres.port} user=maegeri", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (self._folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        self.start()

    def url(self, name="postgres"):
        checked = f"sslmode=verify-full&sslrootcert={self._certificate.authority}"
        return f"postgresql://maegeri@127.0.0.1:{self.port}/{name}?{checked}"

    def new_database(self):
        return self.url(self._postgres.new_database().rpartition("/")[2])

    def start(self):
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        self.process = subprocess.Popen([program, "pgbouncer.ini"], **self._options)
        _await_database(self.url())

    def stop(self):
        self.process.kill()
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)
