# Optional, since it needs the Prometheus Operator's PodMonitor CRD. List it under an overlay's `components`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - pod-monitor.yaml
