apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: luong
spec: # Draining a node takes one replica at a time.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: luong
