apiVersion: apps/v1
kind: Deployment
metadata:
  name: luong
spec: # No replicas: the autoscaler owns that number.
  selector:
    matchLabels:
      app.kubernetes.io/name: luong
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: luong
    spec:
      enableServiceLinks: false # A Service named luong would set LUONG_PORT to tcp://….
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45 # Over LUONG_DRAIN_SECONDS and LUONG_STOP_SECONDS together.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - { name: scratch, emptyDir: {} }
      containers:
        - name: luong
          image: luong
          env:
            - name: LUONG_DRAIN_SECONDS # Serve on while the pod is taken out of the Service.
              value: "5"
          ports:
            - name: http
              containerPort: 8000
          volumeMounts:
            - { name: scratch, mountPath: /scratch }
          resources: # The number of workers follows these limits.
            requests: { cpu: "1", memory: 384Mi }
            limits: { cpu: "1", memory: 384Mi }
          startupProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
