apiVersion: v1
kind: ConfigMap
metadata:
  name: pages
  namespace: shop
data:
  index.html: |
    <!doctype html>
    <title>Shop</title>
    <h1>Welcome to the shop</h1>
