# It cannot start, as the ConfigMap that it names does not exist. Needs Attention says so.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
  namespace: shop
spec:
  selector:
    matchLabels:
      app: mailer
  template:
    metadata:
      labels:
        app: mailer
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: mailer
          image: localhost/busybox:1
          imagePullPolicy: Never
          command: [sleep, '86400']
          envFrom:
            - configMapRef:
                name: mail-settings
# To fix it, uncomment the lines below and apply the file.
# ---
# apiVersion: v1
# kind: ConfigMap
# metadata:
#   name: mail-settings
#   namespace: shop
# data:
#   SMTP_HOST: mail.example.com
