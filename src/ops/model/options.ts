// The choices and defaults of verbs, which their commands offer and document.
export const FIELD_MANAGER = 'kubeops';
export const DEFAULT_TIMEOUT_SECONDS = 600;
export const DRAIN_TIMEOUT_SECONDS = 300;
export const TAINT_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] as const;
export const SERVICE_TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer'] as const;
export const TLS_SECRET = 'kubernetes.io/tls';
export const REGISTRY_SECRET = 'kubernetes.io/dockerconfigjson';

/** Whose rules a Jinja template is rendered by. */
export const TEMPLATE_DIALECTS = ['jinja', 'ansible', 'salt'] as const;
export type TemplateDialect = (typeof TEMPLATE_DIALECTS)[number];

export const KUSTOMIZE_FLAGS_SETTING = 'kubeops.kustomize.flags';
