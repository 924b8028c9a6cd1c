#!/usr/bin/env bash
# Waits for the shards, starts the merge, and prints its log. If either Job fails, says why and exits 1.
#
#   deploy/job/finish.sh [KUBECTL_OPTION...]
#
# It keeps no state, so it can be stopped and run again.
set -euo pipefail

options=("$@")
k() { kubectl ${options[@]+"${options[@]}"} "$@"; }

explain_failure() {
  echo "job/$1 failed:"
  k get "job/$1" --output 'jsonpath={.status.conditions[?(@.type=="Failed")].message}{"\n"}'
  k get pods --selector "batch.kubernetes.io/job-name=$1" --field-selector status.phase=Failed \
    --output 'jsonpath={range .items[*]}{.metadata.name}: {.status.containerStatuses[*].state.terminated.message}{"\n"}{end}'
}

# kubectl wait takes one condition, so it would sit out its timeout beside a Job that has failed.
await() {
  local conditions
  while true; do
    conditions=$(k get "job/$1" --output 'jsonpath={.status.conditions[?(@.status=="True")].type}')
    case " $conditions " in
    *" Complete "*) return ;;
    *" Failed "*)
      explain_failure "$1" >&2
      exit 1
      ;;
    esac
    sleep 2
  done
}

# Without a volume no pod starts, and the Job neither completes nor fails.
if ! k wait persistentvolumeclaim/puzzled-results --for 'jsonpath={.status.phase}=Bound' --timeout 10m >/dev/null; then
  echo "the Job has no volume; see: kubectl describe persistentvolumeclaim/puzzled-results" >&2
  exit 1
fi
await puzzled-shards
k patch job/puzzled-merge --patch '{"spec": {"suspend": false}}' >/dev/null
await puzzled-merge
# An earlier try may have left a pod too.
pod=$(k get pods --selector batch.kubernetes.io/job-name=puzzled-merge --field-selector status.phase=Succeeded --output name)
k logs "$pod"
