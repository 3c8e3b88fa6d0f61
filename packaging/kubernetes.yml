---
# This manifest has not been applied to a cluster. Build the Dockerfile, name its image below, then:
#   kubectl create secret generic millrace --from-file=root-password
#   kubectl apply --filename packaging/kubernetes.yml
apiVersion: v1
kind: Service
metadata:
  name: millrace
spec:
  selector: {app: millrace}
  ports:
    - {name: sql, port: 9030}
    - {name: http, port: 8030}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: millrace
spec:
  serviceName: millrace
  replicas: 1  # a data folder has one service
  selector:
    matchLabels: {app: millrace}
  template:
    metadata:
      labels: {app: millrace}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 9030
        # Otherwise each start would open the files that hold passwords to the group.
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: millrace
          image: millrace:0.1.0
          args:
            - serve
            - --data-dir=/var/lib/millrace/data
            - --bind=0.0.0.0
            - --root-password-file=/etc/millrace/secret/root-password
            - --log-format=json
          ports:
            - {name: sql, containerPort: 9030}
            - {name: http, containerPort: 8030}
          # With --tls-cert, give both probes `scheme: HTTPS`.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/millrace}
            - {name: secret, mountPath: /etc/millrace/secret, readOnly: true}
      volumes:
        - name: secret
          secret: {secretName: millrace, defaultMode: 288}  # octal 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
