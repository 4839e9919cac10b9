import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { pack, type Header } from 'tar-stream';
import { output } from '../machine/processes';
import { IMAGES } from './layout';

const BUSYBOX = '/bin/busybox';

type Entry = Partial<Header> & Pick<Header, 'name'> & { content?: Buffer | string };

function archive(entries: Entry[]): Promise<Buffer> {
  const tar = pack();
  for (const { content = '', ...header } of entries) tar.entry(header, content);
  tar.finalize();
  return buffer(tar);
}

async function rootFileSystem(): Promise<Buffer> {
  const applets = (await output(BUSYBOX, ['--list'])).trim().split('\n');
  return archive([
    { name: 'bin', type: 'directory' },
    { name: 'etc', type: 'directory' },
    { name: 'tmp', type: 'directory', mode: 0o1777 },
    { name: 'bin/busybox', mode: 0o755, content: await readFile(BUSYBOX) },
    ...applets
      .filter((applet) => applet !== 'busybox')
      .map((applet): Entry => ({ name: `bin/${applet}`, type: 'symlink', linkname: 'busybox' })),
  ]);
}

/**
 * Builds the sandbox's only image from the machine's static busybox, in the format of `docker save`,
 * so that no registry is needed. It sleeps by default, which lets it be the pause image too.
 */
export async function writeImage(file: string): Promise<void> {
  const layer = await rootFileSystem();
  const config = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    config: { Env: ['PATH=/bin'], Cmd: ['sleep', '2147483647'] },
    rootfs: {
      type: 'layers',
      diff_ids: [`sha256:${createHash('sha256').update(layer).digest('hex')}`],
    },
  };
  const manifest = [{ Config: 'config.json', Layers: ['layer.tar'], RepoTags: IMAGES }];
  const image = await archive([
    { name: 'manifest.json', content: JSON.stringify(manifest) },
    { name: 'config.json', content: JSON.stringify(config) },
    { name: 'layer.tar', content: layer },
  ]);
  await writeFile(file, image);
}
