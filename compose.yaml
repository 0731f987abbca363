# Put POSTGRES_PASSWORD (letters and digits) and any of Byname's own settings in a file called .env, then:
#   docker compose up -d && docker compose logs web
x-byname: &byname
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://byname:${POSTGRES_PASSWORD:?set it in .env}@postgres/byname
    CELERY_BROKER_URL: redis://redis/0
    BYNAME_URL: ${BYNAME_URL:-http://localhost:8000} # for the links that it prints
    BYNAME_LOG_FORMAT: json
  volumes: [data:/data]
  restart: unless-stopped
  depends_on:
    web: {condition: service_healthy} # it migrates

services:
  web:
    <<: *byname
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 2m

  worker:
    <<: *byname
    command: worker --queues short
    stop_signal: SIGQUIT # the job under way is run again

  trainer:
    <<: *byname
    command: worker --queues training
    stop_signal: SIGQUIT

  gpu-worker: # docker compose --profile gpu up -d
    <<: *byname
    profiles: [gpu]
    build:
      context: .
      args: {TORCH_INDEX: "https://pypi.org/simple"}
    command: worker --queues gpu
    stop_signal: SIGQUIT
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: byname
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, byname]
      interval: 5s

  redis: # it holds nothing that must survive
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  data:
  postgres:
