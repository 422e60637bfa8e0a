# The daemon, for a repository and its memory mounted read-only. See docs/container.md.

FROM debian:bookworm-slim AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git python3 tzdata \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY pyproject.toml README.md /source/
COPY verifier /source/verifier
# For a build without a package index: --build-arg PIP_OPTIONS="--no-index --find-links /wheels"
ARG PIP_OPTIONS=""
RUN python3 -m venv /opt/verify-memory \
 && /opt/verify-memory/bin/pip install --no-cache-dir $PIP_OPTIONS "/source[notify]" \
 && /opt/verify-memory/bin/pip uninstall --yes pip setuptools

FROM base
COPY --from=build /opt/verify-memory /opt/verify-memory
COPY scripts/container-entrypoint.sh /usr/local/bin/verify-memory
# Any --user must be able to write the state, and the mounts belong to someone else.
RUN chmod 755 /usr/local/bin/verify-memory \
 && useradd --uid 10001 --create-home --home-dir /home/verifier verifier \
 && chmod 755 /home/verifier \
 && mkdir /repo /claude /etc/verify-memory \
 && mkdir --mode 1777 /state \
 && ln -s /state /var/lib/verify-memory \
 && git config --system safe.directory '*'
ENV HOME=/home/verifier \
    CLAUDE_CONFIG_DIR=/claude \
    XDG_CONFIG_HOME=/etc \
    XDG_STATE_HOME=/var/lib \
    XDG_CACHE_HOME=/state/.cache \
    LANG=C.UTF-8
USER 10001:10001
WORKDIR /repo
VOLUME /state
HEALTHCHECK --interval=1m --timeout=30s --start-period=10m CMD ["verify-memory", "status", "--all"]
ENTRYPOINT ["verify-memory"]
CMD ["daemon"]
