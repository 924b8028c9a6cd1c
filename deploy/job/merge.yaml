apiVersion: batch/v1
kind: Job
metadata:
  name: puzzled-merge
spec:
  # One Job cannot wait for another. finish.sh resumes this one when puzzled-shards is complete.
  suspend: true
  backoffLimit: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
      # Status 2: a shard is missing, damaged or of another run.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: puzzled-merge
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: puzzled
          image: puzzled
          # The result goes to the log. For a list, add --output=/data/merged.
          args: [merge, /data]
          # Puts the reason for a failure in the pod's status, where finish.sh reads it.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: results, mountPath: /data}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: puzzled-results}
