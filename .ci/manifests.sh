#!/usr/bin/env bash
# Renders the manifests with kustomize, and checks what needs no cluster. deploy/e2e.sh tests the rest.
set -euo pipefail
cd "$(dirname "$0")/../deploy"

status=0
fault() {
    echo "deploy/$1" >&2
    status=1
}

for folder in */; do kustomize build "$folder" >/dev/null; done

for folder in base mtls; do
    rendered=$(kustomize build $folder)
    if grep -q '^  replicas:' <<<"$rendered"; then fault "$folder: replicas would override the autoscaler at each apply"; fi
    if grep -qF '0.0.0.0' <<<"$rendered"; then fault "$folder: nothing reaches 0.0.0.0 on an IPv6 cluster"; fi
    wait=$(sed -n 's/^  minReadySeconds: //p' <<<"$rendered")
    if ((${wait:-0} < 30)); then fault "$folder: a rollout would outrun clients that look names up every 30 s"; fi
done

if grep -q '^[^#]*PUZZLED__' Dockerfile; then fault "Dockerfile: a PUZZLED__ variable would override the settings file"; fi
exit $status
