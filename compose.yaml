# Goldlens on PostgreSQL. Set POSTGRES_PASSWORD in .env first; see docs/installing.md.
name: goldlens

services:
  goldlens:
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    env_file: .env
    environment:
      GOLDLENS_DATABASE: postgres://goldlens@postgres/goldlens
      # Outside the URL, it needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - files:/var/lib/goldlens
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: goldlens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that first sets up the database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=goldlens]
      interval: 5s
      retries: 12

volumes:
  database:
  files:
