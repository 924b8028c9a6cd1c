apiVersion: apps/v1
kind: Deployment
metadata:
  name: puzzled
spec:
  # The autoscaler owns the number of pods. A number here would override it at each apply.
  # Each step of a rollout waits this long, since some clients look names up only every 30 s.
  minReadySeconds: 30
  selector:
    matchLabels:
      app.kubernetes.io/name: puzzled
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: puzzled
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The preStop sleep, drain.finish and drain.flush, with time to spare.
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: puzzled
      containers:
        - name: puzzled
          image: puzzled
          args: [serve, --config=/etc/puzzled/puzzled.toml]
          # Left alone, the worker would have a thread for each core of the node.
          env:
            - name: PUZZLED__SERVER__THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            - {name: metrics, containerPort: 9090}
          # No CPU limit: the thread count bounds the work, and throttling would delay small calls.
          # The worker's memory budgets follow the memory limit.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 1Gi}
          readinessProbe:
            grpc: {port: 50052, service: ""}
            periodSeconds: 2
            timeoutSeconds: 2
          # This name stays SERVING while calls finish in a drain.
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Lets the Services drop the pod before it closes its port.
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/puzzled, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: puzzled}
