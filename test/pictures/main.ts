/** Remakes the manual's pictures, or those that the arguments name, on a sandbox of their own. */
import { main } from '../../scripts/machine/processes';
import { changing } from './changing';
import { developing } from './developing';
import { looking } from './looking';
import { Studio } from './studio';
import { writing } from './writing';

const SCENES = { ...looking, ...developing, ...changing, ...writing };

main(async () => {
  const asked = process.argv.slice(2);
  const unknown = asked.find((name) => !(name in SCENES));
  if (unknown)
    throw new Error(
      `There is no picture "${unknown}". There are ${Object.keys(SCENES).join(', ')}.`,
    );
  const studio = new Studio();
  try {
    await studio.open();
    for (const [name, scene] of Object.entries(SCENES))
      if (asked.length === 0 || asked.includes(name)) await studio.take(name, scene);
  } finally {
    await studio.close();
  }
});
