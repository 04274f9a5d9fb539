# A cluster on one host. Set POSTGRES_PASSWORD and MAEGERI_API_KEYS first; see docs/how-to/deploying.md.
name: maegeri

x-environment: &environment
  MAEGERI_DATABASE_URL: postgresql://maegeri@postgres:5432/maegeri
  MAEGERI_BROKER_URL: redis://redis:6379/0
  MAEGERI_LEASE_SECONDS: ${MAEGERI_LEASE_SECONDS:-15}
  MAEGERI_QUOTA_JOBS: ${MAEGERI_QUOTA_JOBS:-}
  MAEGERI_QUOTA_MEGABYTES: ${MAEGERI_QUOTA_MEGABYTES:-}
  MAEGERI_MAX_REQUEST_SECONDS: ${MAEGERI_MAX_REQUEST_SECONDS:-}
  MAEGERI_MAX_REQUEST_MEGABYTES: ${MAEGERI_MAX_REQUEST_MEGABYTES:-}
  MAEGERI_MAX_SLICE_SECONDS: ${MAEGERI_MAX_SLICE_SECONDS:-}
  MAEGERI_MAX_SLICE_MEGABYTES: ${MAEGERI_MAX_SLICE_MEGABYTES:-}
  # Apart from the URLs, so that they may hold any character.
  MAEGERI_BROKER_PASSWORD: ${REDIS_PASSWORD:-}
  PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}

x-maegeri: &maegeri
  build: .
  environment: *environment
  networks: [inside]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    image: postgres:15
    # Each worker holds a connection.
    command: [postgres, -c, "max_connections=${POSTGRES_MAX_CONNECTIONS:-500}"]
    environment:
      POSTGRES_USER: maegeri
      POSTGRES_DB: maegeri
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which the temporary server of the first start does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, maegeri]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    # It holds only wake-ups, so nothing is saved.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, "${REDIS_PASSWORD:-}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:-}
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 3s
      retries: 20

  migrate:
    <<: *maegeri
    command: [maegeri, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *maegeri
    command: [maegeri, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      MAEGERI_API_KEYS: ${MAEGERI_API_KEYS:?Choose one or more keys for the API}
    networks: [inside, outside]
    ports: ["${MAEGERI_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz').raise_for_status()"]
      interval: 10s
      start_period: 20s

  coordinator:
    <<: *maegeri
    command: [maegeri, coordinator]
    healthcheck:
      test: [CMD, maegeri, status, --require, coordinator]
      interval: 30s
      start_period: 20s

  worker:
    <<: *maegeri
    # One process each, so `--scale worker=N` uses N cores.
    command: [maegeri, worker, --concurrency, "1"]
    healthcheck:
      test: [CMD, maegeri, status, --require, worker]
      interval: 30s
      start_period: 20s

networks:
  inside: {internal: true}
  outside: {}

volumes:
  database: {}
