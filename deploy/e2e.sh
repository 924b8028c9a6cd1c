#!/usr/bin/env bash
# Tests an image and these manifests on the cluster that kubectl points to, in a namespace of its own.
#
#   deploy/e2e.sh IMAGE
#
# Needs kubectl, openssl, curl and GNU coreutils. The Job's volume is a folder in one node's /tmp,
# unless STORAGE_CLASS names a class with ReadWriteMany.
set -Eeuo pipefail
shopt -s inherit_errexit

if [[ $# != 1 || $1 == -* ]]; then
  sed -n '2,7s/^# \?//p' "$0" >&2
  exit 2
fi

readonly image=$1 namespace=puzzled-e2e-$RANDOM$RANDOM
readonly workers=app.kubernetes.io/name=puzzled headless=puzzled-headless:50051
readonly cases=29334498 cases_sha256=57b57577e5e8088ab3070e12c193d4e54bb8339e40894f5671e3449074aab6c3
readonly queens_19=4968057848
work=$(mktemp -d)
# Over WebSockets, kubectl exec gives up on output that goes unread for a minute, as the lists here do.
export KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false

k() { kubectl --namespace "$namespace" "$@"; }
puzzled() { k exec client -- puzzled "$@"; }
pass() { echo "ok (${SECONDS}s): $*"; }
fail() {
  echo "FAILED: $*" >&2
  exit 1
}
expect() { [[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"; }

eventually() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up on: $*"
    sleep 0.2
  done
}

clean_up() {
  local status=$?
  set +e
  trap - ERR
  if ((status != 0)); then
    tail --lines 5 --verbose "$work"/*.log 2>/dev/null
    k get pods,jobs,persistentvolumeclaims
    k get events --field-selector type=Warning
    k logs --selector app.kubernetes.io/name --prefix --tail 5 --ignore-errors
  fi >&2
  jobs -p | xargs -r kill 2>/dev/null
  kubectl delete namespace,persistentvolume "$namespace" --ignore-not-found --wait=false >/dev/null
  rm -rf "$work"
  exit "$status"
}
trap clean_up EXIT
trap 'echo "FAILED: line $LINENO: status $? from $BASH_COMMAND" >&2' ERR

# Applies a folder of deploy/ with the image under test, and the rest of a kustomization from stdin.
apply() {
  mkdir -p "$work/overlay"
  {
    echo "resources: [../deploy/$1]"
    echo "images: [{name: puzzled, newName: '$image'}]"
    cat
  } >"$work/overlay/kustomization.yaml"
  k apply --kustomize "$work/overlay" >/dev/null
}

worker_pods() { k get pods --selector "$workers" --output name; }
has_three_workers() { [[ $(worker_pods | wc -l) == 3 ]]; }

await_workers() {
  k rollout status deployment/puzzled --timeout 300s >/dev/null
  eventually has_three_workers
  k wait pods --selector "$workers" --for condition=Ready --timeout 300s >/dev/null
}

deploy_workers() {
  # Small requests fit a small cluster. The autoscaler would take them for overload, so it is pinned.
  # On a busy node the pods get little time, and the test pauses its lists, so nothing is timed tightly.
  local container=/spec/template/spec/containers/0
  apply "$1" <<END
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: $container/resources/requests, value: {cpu: 100m, memory: 128Mi}}
      - {op: add, path: $container/env/-, value: {name: PUZZLED__LIMITS__STALL, value: 1h}}
      - {op: add, path: $container/livenessProbe/failureThreshold, value: 30}
      - {op: replace, path: /spec/template/spec/terminationGracePeriodSeconds, value: 120}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 3}
END
  await_workers
}

forwards_or_has_ended() { grep -q '^Forwarding' "$work/forward" || ! kill -0 "$1" 2>/dev/null; }

# A forwarded port passes any NetworkPolicy.
scrape() {
  local forwarder port status=0
  : >"$work/forward"
  kubectl --namespace "$namespace" port-forward --address 127.0.0.1 "$1" :9090 >"$work/forward" &
  forwarder=$!
  eventually forwards_or_has_ended "$forwarder"
  kill -0 "$forwarder" 2>/dev/null || return
  port=$(sed -n '1s/.*:\([0-9]*\) ->.*/\1/p' "$work/forward")
  curl --silent --show-error --fail --max-time 30 --noproxy '*' "http://127.0.0.1:$port/metrics" >"$work/metrics" || status=$?
  kill "$forwarder" 2>/dev/null || true
  return "$status"
}

# The sum of a pod's series that start with a text.
metric() {
  eventually scrape "$1"
  awk -v name="$2" 'index($0, name) == 1 { sum += $NF } END { printf "%d\n", sum }' "$work/metrics"
}

listed_by() { metric "$1" 'puzzled_records_total{method="puzzled.v1.KlotskiService/ListCases"'; }

listed_by_all() {
  local pod pods sum=0 records
  pods=$(worker_pods)
  for pod in $pods; do
    records=$(listed_by "$pod")
    sum=$((sum + records))
  done
  echo "$sum"
}

# Keeps a pod's log, which would go with the pod. The follower ends when the container does.
follow() {
  k logs --follow "$1" >"$work/${1#pod/}.log" &
  followers+=($!)
  eventually grep -qs '"listening"' "$work/${1#pod/}.log"
}
drained() { grep -q '"stopped"' "$work/${1#pod/}.log"; }

restart_workers() {
  local pod old followers=()
  old=$(worker_pods)
  for pod in $old; do follow "$pod"; done
  k rollout restart deployment/puzzled >/dev/null
  await_workers
  wait "${followers[@]}" || true
  for pod in $old; do drained "$pod" || fail "$pod did not finish its drain"; done
}

kill_worker() {
  local followers=()
  follow "$1"
  k delete "$1" --force --grace-period 0 >/dev/null
  wait "${followers[@]}" || true
  await_workers
}

# The list goes into a pipe that only take and finish_list read, so it cannot run ahead of the test.
start_list() {
  rm -f "$work/pipe" "$work/list"
  mkfifo "$work/pipe"
  puzzled klotski cases --format packed --server "$headless" --retry-for 5m "$@" >"$work/pipe" &
  lister=$!
  exec 3<"$work/pipe"
}

take() {
  local bytes
  bytes=$(timeout 300 head --bytes "$1M" <&3 | tee -a "$work/list" | wc -c)
  expect "bytes of the list" "$bytes" $(($1 << 20))
}

finish_list() {
  local before after
  before=$(listed_by_all)
  timeout 300 cat <&3 >>"$work/list"
  exec 3<&-
  wait "$lister" || fail "the list ended with status $?"
  after=$(listed_by_all)
  ((after > before)) || fail "the list had left the workers before the last fault"
  expect "the list's digest" "$(sha256sum <"$work/list")" "$cases_sha256  -"
}

# NAME AUTHORITY EXTENSION...; an authority is its own.
certificate() {
  local name=$1 authority=$2 extension options=()
  shift 2
  [[ $name == "$authority" ]] || options=(-CA "$work/$authority.crt" -CAkey "$work/$authority.key")
  for extension; do options+=(-addext "$extension"); done
  openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj "/CN=$name" \
    -keyout "$work/$name.key" -out "$work/$name.crt" "${options[@]}" 2>"$work/openssl" || fail "$(<"$work/openssl")"
}

set_up() {
  cp -r "$(dirname "$0")" "$work/deploy"
  kubectl create namespace "$namespace" >/dev/null
  kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted >/dev/null

  certificate ca ca basicConstraints=critical,CA:TRUE
  certificate other-ca other-ca basicConstraints=critical,CA:TRUE
  certificate worker ca extendedKeyUsage=serverAuth subjectAltName=DNS:puzzled,DNS:puzzled-headless
  certificate client ca extendedKeyUsage=clientAuth
  certificate stranger other-ca extendedKeyUsage=clientAuth
  k create secret generic puzzled-tls --from-file "$work/ca.crt" \
    --from-file "tls.crt=$work/worker.crt" --from-file "tls.key=$work/worker.key" >/dev/null
  k create secret generic client-tls --from-file="$work"/{ca.crt,{client,stranger}.{crt,key}} >/dev/null

  eventually k get serviceaccount default >/dev/null 2>&1
  k apply --filename - >/dev/null <<END
apiVersion: v1
kind: Pod
metadata:
  name: client
  labels: {puzzled-client: "true"}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: client
      image: '$image'
      # The image has no sleep, so an idle worker keeps the pod up.
      args: [serve, --listen=127.0.0.1:50051, --threads=1]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: tls, mountPath: /tls}]
  volumes: [{name: tls, secret: {secretName: client-tls}}]
END
  k wait pod/client --for condition=Ready --timeout 300s >/dev/null
}

make_volume() {
  local node
  node=$(k get pod/client --output 'jsonpath={.spec.nodeName}')
  kubectl apply --filename - >/dev/null <<END
apiVersion: v1
kind: PersistentVolume
metadata: {name: $namespace}
spec:
  storageClassName: $namespace
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteMany]
  # A hostPath ignores fsGroup, so it has to be one that anyone may write.
  hostPath: {path: /tmp}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - key: kubernetes.io/hostname
              operator: In
              values: ['$(kubectl get node "$node" --output 'jsonpath={.metadata.labels.kubernetes\.io/hostname}')']
END
}

# Counts N queens in four shards. The CPU limit makes each last long enough to be interrupted.
apply_job() {
  local container=/spec/template/spec/containers/0
  apply job <<END
patches:
  - target: {kind: PersistentVolumeClaim}
    patch: |
      - {op: add, path: /spec/storageClassName, value: '${STORAGE_CLASS:-$namespace}'}
  - target: {kind: Job}
    patch: |
      - {op: add, path: $container/volumeMounts/0/subPath, value: $namespace}
  - target: {name: puzzled-shards}
    patch: |
      - {op: replace, path: /spec/completions, value: 4}
      - {op: replace, path: $container/args/2, value: "$1"}
      - {op: replace, path: $container/args/3, value: "--shard=\$(JOB_COMPLETION_INDEX)/4"}
      - {op: replace, path: $container/resources, value: {limits: {cpu: 50m, memory: 128Mi}}}
END
}

# Fails if the shard has none.
running_pod() {
  k get pods --selector "batch.kubernetes.io/job-completion-index=$1" --field-selector status.phase=Running --output name |
    grep .
}

job_field() { k get "job/$1" --output "jsonpath={$2}"; }
has_ended() { [[ $(job_field "$1" '.status.conditions[?(@.status=="True")].type') =~ Complete|Failed ]]; }

test_job_with_bad_input() {
  apply_job 99
  eventually has_ended puzzled-shards
  expect "why the Job failed" "$(job_field puzzled-shards '.status.conditions[?(@.type=="Failed")].reason')" PodFailurePolicy
  k delete jobs --all --cascade=foreground >/dev/null
  pass "a Job with bad input fails without another try"
}

start_and_disturb_job() {
  apply_job 19
  deleted=$(eventually running_pod 0)
  evicted=$(eventually running_pod 1)
  k delete "$deleted" --wait=false >/dev/null
  echo "{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"${evicted#pod/}\"}}" |
    kubectl create --raw "/api/v1/namespaces/$namespace/pods/${evicted#pod/}/eviction" --filename - >/dev/null
}

test_job_result() {
  local finishers
  eventually has_ended puzzled-shards
  expect "completed shards" "$(job_field puzzled-shards .status.completedIndexes)" 0-3
  finishers=$(k get pods --field-selector status.phase=Succeeded --output name)
  expect "new pods that finished shards 0 and 1" \
    "$(grep -vxF -e "$deleted" -e "$evicted" <<<"$finishers" | grep -c 'puzzled-shards-[01]-')" 2
  expect "failures, of which the eviction is none" "$(job_field puzzled-shards .status.failed)" 1
  k patch job/puzzled-merge --patch '{"spec": {"suspend": false}}' >/dev/null
  eventually has_ended puzzled-merge
  expect "the merged count" "$(k logs job/puzzled-merge)" "$queens_19"
  pass "the Job counts 19 queens though one pod was deleted and one evicted"
}

test_replicas() {
  deploy_workers base
  expect "ready replicas" "$(k get deployment/puzzled --output 'jsonpath={.status.readyReplicas}')" 3
  expect "threads for a request of 100m" "$(metric deployment/puzzled puzzled_pool_threads)" 1
  expect "8 queens by the plain Service" "$(puzzled queens count 8 --server puzzled:50051 --retry-for 1m)" 92
  eventually all_get_calls
  pass "three replicas are ready, and all get calls"
}

counts_by() { metric "$1" 'puzzled_calls_total{method="puzzled.v1.QueensService/TrackSolutionCount",code="OK"'; }

# Whether one command reaches every pod. DNS may lag behind the last of them.
all_get_calls() {
  local pod pods
  local -A before
  pods=$(worker_pods)
  for pod in $pods; do before[$pod]=$(counts_by "$pod"); done
  expect "8 queens by the headless Service" "$(puzzled queens count 8 --server "$headless" --retry-for 1m)" 92
  expect "pods behind it" "${#before[@]}" 3
  for pod in "${!before[@]}"; do
    (($(counts_by "$pod") > ${before[$pod]})) || return
  done
}

# Takes more of the list until a pod meets a condition, and prints that pod. How far the client and the
# pipes have run ahead depends on the cluster.
take_until() {
  local pod pods
  pods=$(worker_pods)
  while true; do
    take 8
    for pod in $pods; do
      if "$1" "$pod"; then
        echo "$pod"
        return
      fi
    done
  done
}

has_listed() { (($(listed_by "$1") > 0)); }
is_busy() { (($(metric "$1" puzzled_jobs_running) > 0)); }

test_spread_list() {
  local victim
  start_list
  take 16
  restart_workers
  victim=$(take_until has_listed)
  kill_worker "$victim"
  finish_list
  pass "a list spread over the workers is right after a rolling restart and a killed pod"
}

# A spread list's parts fit the client's buffers, so its faults fall between calls. With a limit, a list
# is one stream, and they fall within it.
test_single_stream() {
  local victim
  start_list --limit "$cases"
  take_until is_busy >/dev/null
  restart_workers
  victim=$(take_until is_busy)
  kill_worker "$victim"
  ! drained "$victim" || fail "$victim had time to drain"
  finish_list
  pass "a single stream is right after one worker drained and another was killed under it"
}

# WHO REASON OPTION...
expect_refusal() {
  local who=$1 reason=$2 said
  shift 2
  ! said=$(puzzled queens count 8 --server "$headless" "$@" 2>&1) || fail "$who was served"
  [[ $said == *"$reason"* ]] || fail "$who failed, but not with $reason: $said"
}

test_mutual_tls() {
  deploy_workers mtls
  expect "8 queens with a certificate" "$(puzzled queens count 8 --server "$headless" --retry-for 1m \
    --tls-ca /tls/ca.crt --tls-certificate /tls/client.crt --tls-key /tls/client.key)" 92
  expect_refusal "a client with no certificate" CertificateRequired --retry-for 1m --tls-ca /tls/ca.crt
  expect_refusal "a client of another authority" UnknownCA --retry-for 1m \
    --tls-ca /tls/ca.crt --tls-certificate /tls/stranger.crt --tls-key /tls/stranger.key
  pass "mutual TLS serves a client with a certificate, and refuses one with none or a stranger's"
}

set_up
[[ ${STORAGE_CLASS:-} ]] || make_volume
test_job_with_bad_input
# The Job is slow by design, so it runs beside the other tests.
start_and_disturb_job
test_replicas
test_spread_list
test_single_stream
test_mutual_tls
test_job_result
echo "all passed"
