apiVersion: apps/v1
kind: Deployment
metadata:
  name: puzzled
spec:
  template:
    spec:
      containers:
        - name: puzzled
          env:
            - {name: PUZZLED__TLS__CERTIFICATE, value: /etc/puzzled-tls/tls.crt}
            - {name: PUZZLED__TLS__KEY, value: /etc/puzzled-tls/tls.key}
            - {name: PUZZLED__TLS__CLIENT_CA, value: /etc/puzzled-tls/ca.crt}
          # No subPath: Kubernetes would never update such a mount when the Secret is renewed.
          volumeMounts:
            - {name: tls, mountPath: /etc/puzzled-tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: puzzled-tls, defaultMode: 0440}
