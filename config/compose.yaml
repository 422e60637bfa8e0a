# The daemon beside one repository. From this folder:
#   REPO=/home/me/shop RUN_AS="$(id -u):$(id -g)" docker compose up --detach --build
name: verify-memory

services:
  verify-memory:
    build: ..
    image: verify-memory
    # Auto memory is named after the repository's path on the host, and notes quote that path.
    command: ["daemon", "--every", "30m", "--watch", "--map", "${REPO:?the repository's absolute path}=/repo"]
    # Any user will do that can read the mounts. Claude Code's folder is often private.
    user: "${RUN_AS:-10001:10001}"
    environment:
      TZ: "${TZ:-UTC}" # for --cron
    volumes:
      - type: bind
        source: "${REPO}"
        target: /repo
        read_only: true
      # Only projects/: the folder above it holds Claude Code's login.
      - type: bind
        source: "${CLAUDE_CONFIG_DIR:-~/.claude}/projects"
        target: /claude/projects
        read_only: true
      - state:/state
      # For notifications, a heartbeat or further projects:
      # - ./my-config.toml:/etc/verify-memory/config.toml:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    logging:
      options:
        max-size: 10m
        max-file: "3"

volumes:
  state:
