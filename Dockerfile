# `source` compiles a checkout; `archive` takes the binary of an unpacked release archive.
ARG ORIGIN=source

FROM rust:1-trixie AS source
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-license-expression \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN mkdir /release && tar -xzf "$(packaging/archive)" -C /release --strip-components=1

FROM scratch AS archive
COPY goldlens LICENSE THIRD-PARTY-NOTICES.txt /release/

FROM ${ORIGIN} AS release

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/goldlens goldlens \
    && install -d -o goldlens -g goldlens -m 700 /var/lib/goldlens
COPY --from=release /release/goldlens /usr/local/bin/
COPY --from=release /release/LICENSE /release/THIRD-PARTY-NOTICES.txt /usr/share/doc/goldlens/
USER 10001:10001
WORKDIR /var/lib/goldlens
VOLUME /var/lib/goldlens
ENV GOLDLENS_LISTEN=0.0.0.0:3000
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:${GOLDLENS_LISTEN##*:}/readyz"
ENTRYPOINT ["goldlens"]
CMD ["serve"]
