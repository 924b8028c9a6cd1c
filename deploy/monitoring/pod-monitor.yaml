# The NetworkPolicy admits Prometheus only from a namespace labelled puzzled-metrics=true.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: puzzled
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: puzzled
  podMetricsEndpoints:
    - {port: metrics, path: /metrics}
