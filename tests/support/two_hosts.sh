#!/bin/bash
# Runs a command twice at once, in two new network namespaces that only a virtual cable
# joins. Each has the interface `cable` at 10.0.0.N, and N in HOST_NUMBER, which is 1 or 2.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

case ${HOST_NUMBER:-0} in
0)
  HOST_NUMBER=1 exec unshare --map-root-user --net "$0" "$@"
  ;;
1)
  HOST_NUMBER=2 unshare --net "$0" "$@" &
  until [[ ! /proc/$!/ns/net -ef /proc/$$/ns/net ]]; do sleep 0.01; done
  exec 9</proc/$!/ns/net  # The cable must outlast the other command.
  ip link add cable type veth peer name cable netns $! || { kill $! && exit 1; }
  ;;
2)
  until ip link show cable &>/dev/null; do sleep 0.01; done
  ;;
esac
ip address add "10.0.0.$HOST_NUMBER/24" dev cable
ip link set cable up
ip link set lo up
until [[ $(ip link show cable) == *"state UP"* ]]; do sleep 0.01; done
status=0
"$@" || status=$?
[[ $HOST_NUMBER == 2 ]] || wait $! || status=$?
exit $status
