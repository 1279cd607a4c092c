# PostgreSQL, a web server and two workers. Settings go in .env, beside this file: see docs/deploy.md.
name: dejacrash

x-service: &service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    DATABASE_URL: postgresql://dejacrash@database/dejacrash
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    HOST: 0.0.0.0
    PORT: "8080"
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 45s  # Running jobs get 25 s to finish.
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *service
    command: [serve, --no-worker]
    ports: ["127.0.0.1:8080:8080"]  # For a proxy on this host that serves HTTPS.
    volumes: ["credentials:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz', timeout=5)"]
      interval: 30s
      start_period: 30s

  # Until set-up has saved the credentials, a worker exits and is started again.
  worker:
    <<: *service
    command: [worker]
    volumes: ["credentials:/data:ro"]
    deploy:
      replicas: 2

  database:
    image: postgres:17
    command: [postgres, -c, max_connections=200]  # A worker opens up to 9.
    environment:
      POSTGRES_USER: dejacrash
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that sets up a new database does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dejacrash]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  credentials:
  database:
