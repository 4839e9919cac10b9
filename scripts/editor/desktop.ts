import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from '../machine/paths';
import { ended, run } from '../machine/processes';
import { profileFlags, type Profile } from './code-server';

/**
 * Builds the extension and opens `workspace` with it in desktop VS Code. A profile of its own makes
 * that a separate instance, which gets `env` and can be ended without touching the user's windows.
 */
export async function openDesktop(profile: Profile, workspace: string, env: NodeJS.ProcessEnv) {
  await run(process.execPath, [join(ROOT, 'esbuild.mjs'), '--debug']);
  const args = [
    ...profileFlags(profile),
    `--extensionDevelopmentPath=${ROOT}`,
    '--disable-workspace-trust',
    // Chromium does not start as root without this.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    '--wait',
    workspace,
  ];
  // On Windows `code` is a batch file, which only a shell can run.
  const shell = process.platform === 'win32';
  const launcher = spawn('code', shell ? args.map((arg) => `"${arg}"`) : args, {
    env,
    shell,
    stdio: 'inherit',
  });

  const stop = async () => {
    try {
      // The launcher is not the application's parent, but the application leaves its id here.
      const pid = Number(await readFile(join(profile.userData, 'code.lock'), 'utf8'));
      if (pid > 0) process.kill(pid);
    } catch {
      // It has ended already.
    }
    launcher.kill();
    await ended(launcher);
  };
  return { closed: ended(launcher), stop };
}
