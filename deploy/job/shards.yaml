apiVersion: batch/v1
kind: Job
metadata:
  name: puzzled-shards
spec:
  completionMode: Indexed
  # Must be the number after the slash in --shard.
  completions: 16
  parallelism: 4
  backoffLimitPerIndex: 3
  # Without one shard there is no result.
  maxFailedIndexes: 0
  podFailurePolicy:
    rules:
      # An eviction or a preemption is not the shard's fault.
      - action: Ignore
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
      # Status 2 is bad input or a volume that cannot be written. Another try would not help.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: puzzled-shards
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # Many ReadWriteMany drivers ignore this. The command checks its output before any work.
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: puzzled
          image: puzzled
          args:
            - queens
            - count
            - "20"
            - --shard=$(JOB_COMPLETION_INDEX)/16
            - --output=/data/shard-$(JOB_COMPLETION_INDEX)
            - --threads=$(THREADS)
          env:
            - name: THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          # Puts the reason for a failure in the pod's status, where finish.sh reads it.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: results, mountPath: /data}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: puzzled-results}
