# The Job, made to write all Klotski cases as a folder of Parquet files. The folder is the result.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../job
patches:
  - target: {name: puzzled-shards}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/args
        value:
          - klotski
          - cases
          - --with-info
          - --with-length
          - --format=parquet
          - --shard=$(JOB_COMPLETION_INDEX)/16
          - --output=/data/cases-$(JOB_COMPLETION_INDEX).parquet
          - --threads=$(THREADS)
  - target: {name: puzzled-merge}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --check}
