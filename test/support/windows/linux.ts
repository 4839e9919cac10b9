import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

export interface LinuxCall {
  program: 'kubectl' | 'helm';
  args: string[];
  stdin: string;
  env: Record<string, string | undefined>;
}

/** From under Wine, runs the machine's own kubectl or helm. Only helm's own variables are passed on. */
export async function onLinux(call: Omit<LinuxCall, 'env'>) {
  const own = Object.entries(process.env).filter(([name]) => /^HELM_/.test(name));
  const sent = request(process.env.KUBEOPS_TEST_LINUX!, { method: 'POST', agent: false });
  sent.end(JSON.stringify({ ...call, env: Object.fromEntries(own) }));
  const [response] = await once(sent, 'response');
  return (await json(response)) as { code: number; stdout: string; stderr: string };
}
