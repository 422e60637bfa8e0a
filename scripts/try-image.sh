#!/bin/bash
# Builds the image with buildah and uses it, without a container engine or an image registry.
#
#   sudo scripts/try-image.sh [WORK_DIR]
#
# Needs buildah, debootstrap, git and a python3 with pip. A WORK_DIR that is given keeps the base
# system and the wheels for next time. docs/container.md says what this does not cover.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
if [ $# -gt 0 ]; then keep=yes; mkdir -p "$1"; work=$(cd "$1" && pwd); else keep=""; work=$(mktemp -d); fi
base=$(awk '$1 == "FROM" { print $2; exit }' "$source/Dockerfile")
suite=$(echo "$base" | sed -E 's/.*:([a-z]+).*/\1/')
owner=4242 # of the mounts
stranger=5151 # is in no password file
on_host=/home/dev/shop # where the notes believe that the repository is
scene=$work/scene
daemon=""

buildah() { command buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }
pass() { echo "ok: $1"; }
fail() { echo "FAILED: $1" >&2; [ ! -f "$scene/daemon.log" ] || cat "$scene/daemon.log" >&2; exit 1; }
check() { if "${@:2}" >"$scene/output"; then pass "$1"; else cat "$scene/output" >&2; fail "$1"; fi; }
eventually() { for _ in $(seq 120); do "$@" 2>/dev/null && return; sleep 0.5; done; return 1; }
refused() { ! "$@" 2>/dev/null; }

clean_up() {
    [ -z "$daemon" ] || kill "$daemon" 2>/dev/null || true
    wait
    buildah rm --all >/dev/null
    rm -rf "$work/storage" "$work/run" "$scene"
    [ -n "$keep" ] || rm -rf "$work"
}
trap clean_up EXIT

make_base() {
    [ -x "$work/debian/usr/bin/apt-get" ] && [ ! -d "$work/debian/debootstrap" ] ||
        debootstrap --variant=minbase "$suite" "$work/debian"
    rm -f "$work"/debian/var/cache/apt/archives/*.deb
    local container
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$work/debian" /
    buildah commit --quiet --rm "$container" "$base"
}

build_image() {
    python3 -m pip wheel --quiet --no-deps --wheel-dir "$scene/wheel" "$source"
    python3 -m pip download --quiet --dest "$work/wheels" --only-binary :all: \
        --python-version 3.11 --platform "manylinux_2_28_$(uname -m)" \
        --platform "manylinux2014_$(uname -m)" hatchling "$(echo "$scene"/wheel/*.whl)[notify]"
    # The OCI format would drop the HEALTHCHECK.
    buildah build --isolation chroot --pull=never --format docker --tag verify-memory \
        --volume "$work/wheels:/wheels:ro" --build-arg PIP_OPTIONS="--no-index --find-links /wheels" \
        "$source"
}

commit() {
    git -C "$scene/repo" -c safe.directory='*' add --all
    git -C "$scene/repo" -c safe.directory='*' -c user.name=Test -c user.email=test@example.invalid \
        commit --quiet --message "$1"
    chown -R "$owner:$owner" "$scene/repo"
}

make_scene() {
    local memory=$scene/projects/${on_host//\//-}/memory
    mkdir -p "$scene/repo/scripts" "$memory"
    git init --quiet --initial-branch main "$scene/repo"
    echo "echo deploy" >"$scene/repo/scripts/deploy.sh"
    echo "echo seed" >"$scene/repo/scripts/seed.sh"
    commit "Add the scripts"
    cat >"$memory/MEMORY.md" <<NOTE
Deploy with \`scripts/deploy.sh\`.

Test data comes from \`$on_host/scripts/seed.sh\`.

The pager is \`/usr/bin/git\`.
NOTE
    chown -R "$owner:$owner" "$scene/projects"
}

# Prints a setting of the image, one word a line.
setting() { buildah inspect --type image --format "{{range .Docker.Config.$1}}{{println .}}{{end}}" verify-memory | grep .; }

# in_image USER COMMAND...: as `docker run --read-only --user USER` with the documented mounts.
in_image() {
    buildah run --isolation chroot --cap-drop all --user "$1" --volume "$scene/repo:/repo:ro" \
        --volume "$scene/projects:/claude/projects:ro" --volume "$scene/state-${1%:*}:/state" \
        "$container" -- "${@:2}" </dev/null
}

# Like an engine, give a new volume the owner and mode that its folder has in the image.
new_volume() { cp -a "$root/state" "$scene/state-$1"; }

verdict_is() {
    python3 -c 'import json, sys
claims = json.load(open(sys.argv[1]))["claims"]
sys.exit([c["verdict"] for c in claims if c["text"] == sys.argv[2]] != [sys.argv[3]])' \
        "$scene/now.json" "$1" "$2"
}

# buildah turns any signal into SIGKILL, so find the daemon by the volume that only it has mounted.
find_daemon() {
    local process
    for process in /proc/[0-9]*; do
        if [ "$process/root/state" -ef "$scene/state-$stranger" ] &&
            tr '\0' ' ' <"$process/cmdline" | grep -q '^/opt/[^ ]*python.* daemon '; then
            daemon=${process#/proc/}
            return
        fi
    done
    return 1
}

rm -rf "$scene"
mkdir -p "$scene"
make_base
build_image
make_scene
container=$(buildah from --pull=never verify-memory)
# Else buildah now and then mounts an empty volume of its own over ours.
buildah config --volume /state- "$container"
root=$(buildah mount "$container")
mapfile -t entrypoint < <(setting Entrypoint)
mapfile -t default_command < <(setting Cmd)
mapfile -t healthcheck < <(setting Healthcheck.Test | tail -n +2)
user=$(buildah inspect --type image --format '{{.Docker.Config.User}}' verify-memory)

check "the default user is not root" [ "${user%:*}" -gt 0 ]
check "the default command is the daemon" [ "${default_command[*]}" = daemon ]

# buildah has no read-only root, so take away every place that a user other than root could write.
new_volume "${user%:*}"
new_volume "$stranger"
chown -R 0:0 "$root/home"
find "$root" -xdev ! -type l -perm /go+w -exec chmod go-w {} +
check "/tmp cannot be written" refused in_image "$stranger" touch /tmp/probe
check "the repository cannot be written" refused in_image "$stranger" touch /repo/probe
check "unhealthy before any run" refused in_image "$stranger" "${healthcheck[@]}"

for who in "$user" "$stranger:$stranger"; do
    in_image "$who" "${entrypoint[@]}" now --offline --format json --map "$on_host=/repo" \
        >"$scene/now.json" || fail "now, as $who"
    check "as $who, auto memory is found" verdict_is scripts/deploy.sh fresh
    check "as $who, a host path resolves" verdict_is "$on_host/scripts/seed.sh" fresh
    check "as $who, the image is not taken for the host" verdict_is /usr/bin/git unknown
done

rm -rf "$scene/state-$stranger"
mkdir --mode "$(stat -c %a "$scene/state-${user%:*}")" "$scene/state-$stranger"
in_image "$stranger" "${entrypoint[@]}" "${default_command[@]}" --watch --offline \
    --map "$on_host=/repo" 2>"$scene/daemon.log" &
engine=$!
check "the daemon checks at its start" eventually grep -q checked "$scene/daemon.log"
find_daemon || fail "finding the daemon's process"
check "healthy after a run" in_image "$stranger" "${healthcheck[@]}"

mv "$scene/repo/scripts" "$scene/repo/ops"
commit "Group the ops scripts"
check "a commit on the host is noticed" eventually grep -q "moved to ops/deploy.sh" "$scene/daemon.log"
check "the audit log is on the volume" grep -q "ops/deploy.sh" "$scene/state-$stranger"/*/audit-log.md
check "still healthy with stale findings" in_image "$stranger" "${healthcheck[@]}"

chmod 600 "$scene"/projects/*/memory/MEMORY.md
touch "$scene"/projects/*/memory/MEMORY.md
check "an unreadable note is logged" eventually grep -q " error " "$scene/daemon.log"
check "unhealthy after a failed run" refused in_image "$stranger" "${healthcheck[@]}"

SECONDS=0
kill -TERM "$daemon"
check "SIGTERM ends the daemon with exit 0" wait "$engine"
daemon=""
check "within 10 s" [ "$SECONDS" -lt 10 ]
cat "$scene/daemon.log"
