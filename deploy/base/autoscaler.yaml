apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: luong
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: luong
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
