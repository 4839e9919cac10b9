apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
  namespace: shop
data:
  GREETING: Hello
  SHOP_URL: http://web
---
apiVersion: v1
kind: Secret
metadata:
  name: hello
  namespace: shop
stringData:
  password: only-an-example
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hello
  namespace: shop
  labels:
    app: hello
spec:
  replicas: 1
  selector:
    matchLabels:
      app: hello
  template:
    metadata:
      labels:
        app: hello
    spec:
      terminationGracePeriodSeconds: 1
      # The code comes from a ConfigMap, so that there is no image to build.
      initContainers:
        - name: code
          image: node:22-alpine
          command: [sh, -c, cp /code/* /app]
          volumeMounts:
            - name: code
              mountPath: /code
            - name: app
              mountPath: /app
      containers:
        - name: hello
          image: node:22-alpine
          command: [npm, start]
          workingDir: /app
          envFrom:
            - configMapRef:
                name: hello
          env:
            - name: SHOP_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: hello
                  key: password
          ports:
            - name: http
              containerPort: 3000
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 30
          volumeMounts:
            - name: app
              mountPath: /app
      volumes:
        - name: code
          configMap:
            name: hello-code
        - name: app
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: hello
  namespace: shop
spec:
  selector:
    app: hello
  ports:
    - name: http
      port: 80
      targetPort: http
