import { configMap, deployment, secret, service } from './manifests';

/** It has what a shell and the editor would each fill in. */
export const PASSWORD = "made-up-${env:HOME}-it's";

const login = { name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } };

/** The Service `orders`, which answers only with the password, and the Deployment `web`, which has it. */
export function guardedService() {
  const script = `echo "/:web:$PASSWORD" > /tmp/httpd.conf; mkdir /tmp/www; echo 3 orders > /tmp/www/index.html
    exec httpd -f -p 8080 -h /tmp/www -c /tmp/httpd.conf`;
  const web = {
    envFrom: [{ configMapRef: { name: 'settings' } }],
    env: [
      login,
      { name: 'LOGIN', value: 'web:$(PASSWORD)' },
      { name: 'TOKEN_FILE', value: '/etc/login/password' },
      { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'NODE_OPTIONS', value: '--require=/agent/tracer.js' },
    ],
    volumeMounts: [{ name: 'login', mountPath: '/etc/login' }],
  };
  const volumes = [{ name: 'login', secret: { secretName: 'login' } }];
  const readinessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 1 };
  return [
    secret('login', { password: PASSWORD }),
    configMap('settings', { ORDERS_URL: 'http://orders/', LOG_LEVEL: 'info' }),
    service('orders', { ports: [{ port: 80, targetPort: 8080 }] }),
    deployment('orders', { script, container: { env: [login], readinessProbe } }),
    deployment('web', { container: web, spec: { volumes } }),
  ];
}
