apiVersion: v1
kind: Service
metadata:
  name: luong
spec:
  selector:
    app.kubernetes.io/name: luong
  ports:
    - name: http
      port: 80
      targetPort: http
