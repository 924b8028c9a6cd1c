# One run to a volume: merge refuses a folder with the shards of two.
# User or group 65532 must be able to write to it; see docs/kubernetes.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: puzzled-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
