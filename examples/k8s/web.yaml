apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels:
    app: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      terminationGracePeriodSeconds: 5
      containers:
        - name: web
          # The sandbox has the tags 1 and 2. Any other shows what a failing rollout looks like.
          image: localhost/busybox:1
          imagePullPolicy: Never
          command:
            - sh
            - -c
            - |
              trap 'exit 0' TERM
              httpd -p 8080 -h /srv/pages
              echo "INFO $GREETING from $HOSTNAME, listening on port 8080"
              order=0
              while true; do
                order=$((order + 1))
                echo "INFO order $order accepted"
                if [ $((order % 10)) = 0 ]; then echo "WARN stock is running low"; fi
                sleep 1 & wait
              done
          env:
            - name: GREETING
              value: Hello
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /
              port: http
            periodSeconds: 2
          volumeMounts:
            - name: pages
              mountPath: /srv/pages
      volumes:
        - name: pages
          configMap:
            name: pages
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  selector:
    app: web
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: shop
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: web
