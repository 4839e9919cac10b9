import { packageExtension } from './editor/vsix';
import { ROOT } from './machine/paths';
import { main } from './machine/processes';

main(async () => {
  await packageExtension(ROOT);
});
