apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: luong
    includeSelectors: true
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  - name: luong # An overlay gives the registry that you pushed the image to, as newName.
    newTag: 0.1.0
