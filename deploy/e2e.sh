#!/usr/bin/env bash
# Tests an image and these manifests on the cluster that kubectl points to, in a namespace of its own.
#
#   deploy/e2e.sh IMAGE
#
# The workers run as shipped, but for smaller resource requests. Needs kubectl, openssl, curl and GNU
# coreutils. The Job's volume is a folder in one node's /tmp, unless STORAGE_CLASS names a class with
# ReadWriteMany.
set -Eeuo pipefail
shopt -s inherit_errexit

if [[ $# != 1 || $1 == -* ]]; then
  sed -n '2,8s/^# \?//p' "$0" >&2
  exit 2
fi

readonly image=$1 namespace=puzzled-e2e-$RANDOM$RANDOM
readonly workers=app.kubernetes.io/name=puzzled headless=puzzled-headless:50051
readonly cases=29334498 cases_sha256=57b57577e5e8088ab3070e12c193d4e54bb8339e40894f5671e3449074aab6c3
readonly queens_19=4968057848
readonly container=/spec/template/spec/containers/0
work=$(mktemp -d)
# Over WebSockets, kubectl exec gives up on output that goes unread for a minute, as a list's here may.
export KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false

k() { kubectl --namespace "$namespace" "$@"; }
puzzled() { k exec client -- puzzled "$@"; }
pass() { echo "ok (${SECONDS}s): $*"; }
fail() {
  echo "FAILED: $*" >&2
  exit 1
}
expect() { [[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"; }

# within SECONDS COMMAND... repeats a command until it succeeds.
within() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up on: $*"
    sleep 0.5
  done
}
eventually() { within 300 "$@"; }

end_background_jobs() { jobs -p | xargs -r kill 2>/dev/null || true; }

clean_up() {
  local status=$?
  set +e
  trap - ERR
  end_background_jobs
  kubectl delete namespace,persistentvolume "$namespace" --ignore-not-found --wait=false >/dev/null
  rm -rf "$work"
  exit "$status"
}
trap clean_up EXIT
trap 'echo "FAILED: line $LINENO: status $? from $BASH_COMMAND" >&2' ERR

# Runs a test in a subshell, so that the others still run if it fails.
failed=()
run() {
  (
    trap end_background_jobs EXIT
    "$1"
  ) &
  # Not `(...) || ...`, which would turn errexit off within the test.
  wait $! && return
  failed+=("$1")
  {
    k get pods,jobs,persistentvolumeclaims
    k get events --field-selector type=Warning | tail --lines 10
    k logs --selector app.kubernetes.io/name --prefix --tail 3 --ignore-errors
  } >&2 || true
}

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
has_three_ready_workers() {
  [[ $(k get pods --selector "$workers" --output 'jsonpath={.items[*].status.containerStatuses[0].ready}') == \
    "true true true" && $(worker_pods | wc -l) == 3 ]]
}

await_rollout() {
  k rollout status deployment/puzzled --timeout 600s >/dev/null
  eventually has_three_ready_workers
}

address_of() {
  local ip
  ip=$(k get "$1" --output 'jsonpath={.status.podIP}')
  if [[ $ip == *:* ]]; then echo "[$ip]:50051"; else echo "$ip:50051"; fi
}

# A twentieth of the CPU request fits a small cluster. The autoscaler's target is a share of the request, so
# it grows twentyfold to stand for the same load.
apply_workers() {
  apply "$1" <<END
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: 100m, memory: 128Mi}}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/metrics/0/resource/target/averageUtilization, value: 1400}
END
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
  local pod old followers=() began
  old=$(worker_pods)
  for pod in $old; do follow "$pod"; done
  began=$SECONDS
  k rollout restart deployment/puzzled >/dev/null
  await_rollout
  ((SECONDS - began >= 90)) || fail "the rollout gave clients less than 30 s to find each new pod"
  wait "${followers[@]}" || true
  for pod in $old; do drained "$pod" || fail "$pod did not finish its drain"; done
}

kill_worker() {
  local followers=()
  follow "$1"
  k delete "$1" --force --grace-period 0 >/dev/null
  wait "${followers[@]}" || true
  eventually has_three_ready_workers
}

# start_list NAME OPTION... lists every Klotski case into a pipe. The list gets only as far as the test reads.
declare -A listers pipes
start_list() {
  local name=$1 pipe
  shift
  mkfifo "$work/$name.pipe"
  puzzled klotski cases --format packed --server "$headless" "$@" >"$work/$name.pipe" &
  listers[$name]=$!
  exec {pipe}<"$work/$name.pipe"
  pipes[$name]=$pipe
}

# take NAME KIB
take() {
  local bytes
  bytes=$(timeout 120 head --bytes "$2K" <&"${pipes[$1]}" | tee -a "$work/$1.list" | wc -c)
  expect "bytes of the list" "$bytes" $(($2 << 10))
}

finish_list() {
  local before after
  before=$(listed_by_all)
  timeout 300 cat <&"${pipes[$1]}" >>"$work/$1.list"
  wait "${listers[$1]}" || fail "the list ended with status $?"
  after=$(listed_by_all)
  ((after > before)) || fail "the list had left the workers before the last fault"
  expect "the list's digest" "$(sha256sum <"$work/$1.list")" "$cases_sha256  -"
}

# until_restarted SECONDS COMMAND... repeats a command, with a pause, until the rolling restart is over.
until_restarted() {
  while [[ -d $work && ! -e $work/restarted ]]; do
    "${@:2}"
    sleep "$1"
  done
}

# Keeps a stream open on a pod until that pod goes, so that its drain takes the full time.
hold_stream() {
  { puzzled klotski cases --format packed --limit "$cases" --server "$(address_of "$1")" --retry-for 0s || true; } \
    2>/dev/null | until_restarted 1 head --bytes 256K >/dev/null
}

# Makes a call for each line, on one connection to the plain Service, and never tries again.
make_small_calls() {
  until_restarted 0.05 echo '{"countSolutions": {"n": 6}}' | tee "$work/small.in" |
    k exec --stdin client -- puzzled batch --input - --retry-for 0s --server puzzled:50051 \
      >"$work/small.out" 2>"$work/small.err"
}

# certificate NAME AUTHORITY DAYS EXTENSION...; an authority is its own.
certificate() {
  local name=$1 authority=$2 options=(-days "$3") extension
  shift 3
  [[ $name == "$authority" ]] || options+=(-CA "$work/$authority.crt" -CAkey "$work/$authority.key")
  for extension; do options+=(-addext "$extension"); done
  openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$name" \
    -keyout "$work/$name.key" -out "$work/$name.crt" "${options[@]}" 2>"$work/openssl" || fail "$(<"$work/openssl")"
}

store_worker_certificate() {
  k create secret generic puzzled-tls --dry-run=client --output yaml --from-file "$work/ca.crt" \
    --from-file "tls.crt=$work/$1.crt" --from-file "tls.key=$work/$1.key" | k apply --filename - >/dev/null
}

# start_pod NAME ARGS PORT VOLUME starts a worker that is ready once its node can reach it on the port.
start_pod() {
  k apply --filename - >/dev/null <<END
apiVersion: v1
kind: Pod
metadata:
  name: $1
  labels: {puzzled-client: "true"}
spec:
  enableServiceLinks: false
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: puzzled
      image: '$image'
      args: $2
      env: [{name: PUZZLED__SERVER__THREADS, value: "1"}]
      readinessProbe: {grpc: {port: $3}, periodSeconds: 2, timeoutSeconds: 2}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: files, mountPath: /files}]
  volumes: [{name: files, $4}]
END
}

set_up() {
  local names=subjectAltName=DNS:puzzled,DNS:puzzled-headless
  cp -r "$(dirname "$0")" "$work/deploy"
  kubectl create namespace "$namespace" >/dev/null
  kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted >/dev/null

  certificate ca ca 30 basicConstraints=critical,CA:TRUE
  certificate other-ca other-ca 30 basicConstraints=critical,CA:TRUE
  certificate worker ca 1 extendedKeyUsage=serverAuth "$names"
  # From another authority, so that a client can tell which of the two it was shown.
  certificate renewed other-ca 30 extendedKeyUsage=serverAuth "$names"
  certificate client ca 1 extendedKeyUsage=clientAuth
  certificate stranger other-ca 1 extendedKeyUsage=clientAuth
  store_worker_certificate worker
  k create secret generic client-tls --from-file="$work"/{{,other-}ca.crt,{client,stranger}.{crt,key}} >/dev/null

  eventually k get serviceaccount default >/dev/null 2>&1
  # The image has no sleep, so its default command, an idle worker, keeps the pod up.
  start_pod client '[]' 50051 'secret: {secretName: client-tls}'
  k wait pod/client --for condition=Ready --timeout 300s >/dev/null
  pass "with no arguments, the image serves callers outside its container"
}

test_listen_setting() {
  k create configmap other-port --from-literal 'puzzled.toml=server.listen = "[::]:50060"' >/dev/null
  start_pod other-port '[serve, --config=/files/puzzled.toml]' 50060 'configMap: {name: other-port}'
  k wait pod/other-port --for condition=Ready --timeout 60s >/dev/null || fail "the settings file's listen was ignored"
  k delete pod/other-port --wait=false >/dev/null
  pass "a settings file's listen overrides the image's default"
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

# apply_on_volume FOLDER SUBPATH applies a folder's Jobs, on a part of the test's volume, with small requests
# for the shards. More patches come from stdin.
apply_on_volume() {
  apply "$1" <<END
patches:
  - target: {kind: PersistentVolumeClaim}
    patch: |
      - {op: add, path: /spec/storageClassName, value: '${STORAGE_CLASS:-$namespace}'}
  - target: {kind: Job}
    patch: |
      - {op: add, path: $container/volumeMounts/0/subPath, value: $2}
  - target: {name: puzzled-shards}
    patch: |
      - {op: replace, path: $container/resources/requests, value: {cpu: 50m, memory: 128Mi}}
$(cat)
END
}

# apply_job N READ_ONLY counts N queens in four shards. The CPU limit makes each last long enough to be interrupted.
apply_job() {
  apply_on_volume job "$namespace" <<END
  - target: {kind: Job}
    patch: |
      - {op: add, path: $container/volumeMounts/0/readOnly, value: $2}
  - target: {name: puzzled-shards}
    patch: |
      - {op: replace, path: /spec/completions, value: 4}
      - {op: replace, path: $container/args/2, value: "$1"}
      - {op: replace, path: $container/args/3, value: "--shard=\$(JOB_COMPLETION_INDEX)/4"}
      - {op: add, path: $container/resources/limits/cpu, value: 50m}
END
}

# Fails if the shard has none.
running_pod() {
  k get pods --selector "batch.kubernetes.io/job-completion-index=$1" --field-selector status.phase=Running --output name |
    grep .
}

job_field() { k get "job/$1" --output "jsonpath={$2}"; }
finish_job() { timeout "$1" "$work/deploy/job/finish.sh" --namespace "$namespace"; }

# expect_failed_job N READ_ONLY REASON
expect_failed_job() {
  local status=0 said why
  apply_job "$1" "$2"
  said=$(finish_job 120 2>&1) || status=$?
  why=$(job_field puzzled-shards '.status.conditions[?(@.type=="FailureTarget")].reason')
  k delete jobs --all --cascade=foreground >/dev/null
  expect "the status of finish.sh" "$status" 1
  expect "why the Job failed" "$why" PodFailurePolicy
  [[ $said == *"$3"* ]] || fail "finish.sh did not say '$3': $said"
}

test_failing_jobs() {
  expect_failed_job 99 false 99
  pass "a Job with bad input fails without another try, and finish.sh says why"
  # These shards would take hours, so the volume must be checked first.
  expect_failed_job 23 true /data/shard-
  pass "a Job that cannot write to its volume fails before the work, and finish.sh says why"
}

start_and_disturb_job() {
  local deleted evicted
  apply_job 19 false
  deleted=$(eventually running_pod 0)
  k delete "$deleted" --wait=false >/dev/null
  evicted=$(eventually running_pod 1)
  echo "{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"${evicted#pod/}\"}}" |
    kubectl create --raw "/api/v1/namespaces/$namespace/pods/${evicted#pod/}/eviction" --filename - >/dev/null
  printf '%s\n' "$deleted" "$evicted" >"$work/disturbed"
}

test_job_result() {
  local finishers
  expect "the merged count" "$(finish_job 600)" "$queens_19"
  expect "completed shards" "$(job_field puzzled-shards .status.completedIndexes)" 0-3
  finishers=$(k get pods --field-selector status.phase=Succeeded --output name)
  expect "new pods that finished shards 0 and 1" \
    "$(grep -vxFf "$work/disturbed" <<<"$finishers" | grep -c 'puzzled-shards-[01]-')" 2
  expect "failures, of which the eviction is none" "$(job_field puzzled-shards .status.failed)" 1
  pass "the Job counts 19 queens though one pod was deleted and one evicted"
}

test_dataset() {
  k delete jobs --all --cascade=foreground >/dev/null
  apply_on_volume dataset "$namespace-dataset" </dev/null
  expect "the check of the dataset" "$(finish_job 600)" "all 16 shards are whole"
  pass "the Job writes all Klotski cases as a folder of Parquet files"
}

test_replicas() {
  eventually has_three_ready_workers
  expect "threads for a request of 100m" "$(metric deployment/puzzled puzzled_pool_threads)" 1
  expect "the buffer for a limit of 1 GiB" "$(metric deployment/puzzled puzzled_buffer_limit_bytes)" $((320 << 20))
  expect "8 queens by the plain Service" "$(puzzled queens count 8 --server puzzled:50051)" 92
  eventually all_get_calls
  pass "the autoscaler brings up three pods, and all get calls"

  k scale deployment/puzzled --replicas 4 >/dev/null
  apply_workers base
  expect "pods wanted after another apply" "$(k get deployment/puzzled --output 'jsonpath={.spec.replicas}')" 4
  k scale deployment/puzzled --replicas 3 >/dev/null
  pass "applying the manifests again keeps the number of pods"
}

counts_by() { metric "$1" 'puzzled_calls_total{method="puzzled.v1.QueensService/TrackSolutionCount",code="OK"'; }

# Whether one command reaches every pod. DNS may lag behind the last of them.
all_get_calls() {
  local pod pods
  local -A before
  pods=$(worker_pods)
  for pod in $pods; do before[$pod]=$(counts_by "$pod"); done
  expect "8 queens by the headless Service" "$(puzzled queens count 8 --server "$headless")" 92
  expect "pods behind it" "${#before[@]}" 3
  for pod in "${!before[@]}"; do
    (($(counts_by "$pod") > ${before[$pod]})) || return
  done
}

# take_until NAME CONDITION takes more of a list until a pod meets the condition, and prints that pod. How far
# the client and the pipes have run ahead depends on the cluster.
take_until() {
  local pod pods
  pods=$(worker_pods)
  while true; do
    take "$1" 8192
    for pod in $pods; do
      if "$2" "$pod"; then
        echo "$pod"
        return
      fi
    done
  done
}

has_listed() { (($(listed_by "$1") > 0)); }
is_busy() { (($(metric "$1" puzzled_jobs_running) > 0)); }

# A rollout takes minutes, so three kinds of client go through the same one.
test_rolling_restart() {
  local pod name caller readers=() victim
  await_rollout
  for pod in $(worker_pods); do
    hold_stream "$pod" &
    eventually is_busy "$pod"
  done
  make_small_calls &
  caller=$!
  eventually test -s "$work/small.out"
  # A spread list's parts fit the client's buffers, so its faults fall between calls. With a limit, a list
  # is one stream, and they fall within it.
  start_list spread
  start_list single --limit "$cases"
  for name in spread single; do
    take "$name" 1024
    # Slow enough to outlast the rollout, and fast enough not to count as stalled.
    until_restarted 1 take "$name" 256 &
    readers+=($!)
  done

  restart_workers
  touch "$work/restarted"
  for name in "${readers[@]}"; do wait "$name"; done

  victim=$(take_until spread has_listed)
  kill_worker "$victim"
  finish_list spread
  pass "a list spread over the workers is right after a rolling restart and a killed pod"

  victim=$(take_until single is_busy)
  kill_worker "$victim"
  ! drained "$victim" || fail "$victim had time to drain"
  finish_list single
  pass "a single stream is right after one worker drained and another was killed under it"

  wait "$caller" || fail "a small call failed in the rolling restart: $(<"$work/small.err")"
  check_small_calls
}

check_small_calls() {
  local lines calls
  lines=$(wc -l <"$work/small.in")
  expect "the small caller's warnings" "$(<"$work/small.err")" ""
  expect "right answers to small calls" "$(grep -c '"count":"4"' "$work/small.out")" "$lines"
  # One long stream would say nothing about calls that begin during a drain.
  calls=$(cat "$work"/puzzled-*.log | grep -c BatchService/RunBatch)
  ((calls >= 100)) || fail "the pods that stopped took only $calls small calls"
  pass "a client that never retries gets $lines answers through a rolling restart, and no error"
}

# count_over_tls ADDRESS AUTHORITY [CLIENT]
count_over_tls() {
  puzzled queens count 8 --server "$1" --tls-name puzzled --tls-ca "/files/$2.crt" \
    ${3:+--tls-certificate "/files/$3.crt" --tls-key "/files/$3.key"}
}

# expect_refusal WHO REASON AUTHORITY [CLIENT]
expect_refusal() {
  local said
  ! said=$(count_over_tls "$headless" "${@:3}" 2>&1) || fail "$1 was served"
  [[ $said == *"$2"* ]] || fail "$1 failed, but not with $2: $said"
}

test_mutual_tls() {
  # Starting afresh is quicker than another rollout.
  k delete deployment/puzzled horizontalpodautoscaler/puzzled --cascade=foreground >/dev/null
  apply_workers mtls
  eventually has_three_ready_workers
  expect "8 queens with a certificate" "$(count_over_tls "$headless" ca client)" 92
  expect_refusal "a client with no certificate" CertificateRequired ca
  expect_refusal "a client of another authority" UnknownCA ca stranger
  pass "mutual TLS serves a client with a certificate, and refuses one with none or a stranger's"
}

containers() { k get pods --selector "$workers" --output 'jsonpath={.items[*].status.containerStatuses[*].containerID}'; }
shows_renewed_certificate() { [[ $(count_over_tls "$(address_of "$1")" other-ca client 2>/dev/null) == 92 ]]; }
has_weeks_left() { (($(metric "$1" puzzled_tls_certificate_remaining_seconds) > 28 * 86400)); }

test_renewal() {
  local pod before
  before=$(containers)
  expect_refusal "a client that trusts only the next certificate" UnknownIssuer other-ca client
  store_worker_certificate renewed
  # A change to a pod makes its node update the mounted Secret now, and not a minute or so later.
  k annotate pods --selector "$workers" renewed=true >/dev/null
  for pod in $(worker_pods); do
    within 120 shows_renewed_certificate "$pod"
    within 30 has_weeks_left "$pod"
  done
  expect "the workers' containers" "$(containers)" "$before"
  pass "every worker takes up a renewed certificate without a restart"
}

set_up
[[ ${STORAGE_CLASS:-} ]] || make_volume
apply_workers base
run test_listen_setting
run test_failing_jobs
# The Job is slow by design, so it runs beside the other tests.
run start_and_disturb_job
run test_replicas
run test_rolling_restart
run test_mutual_tls
run test_renewal
run test_job_result
run test_dataset
((${#failed[@]} == 0)) || fail "${failed[*]}"
echo "all passed in $SECONDS s"
