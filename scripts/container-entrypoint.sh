#!/bin/sh
# The image's `verify-memory`. Notes speak of their author's machine, which a container is not.
program=/opt/verify-memory/bin/verify-memory
case "${1-}" in
    "" | -* | demo | hook | completion) exec "$program" "$@" ;;
esac
command=$1
shift
exec "$program" "$command" --no-host-checks "$@"
