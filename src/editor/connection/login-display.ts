import type { LoginDisplay } from '../../ops';
import { ProgressNotification } from '../ui/progress';
import { withoutLinks } from '../ui/text';

/** Most runs only fetch a cached token, and are over before this. */
const QUIET_MS = 1500;
const SHOWN_CHARACTERS = 600;

/** Shows what a credential plugin prints, such as a device code, and lets the user stop it. */
export function showLogin(alias: string, command: string, cancel: () => void): LoginDisplay {
  let printed = '';
  const title = withoutLinks(`Logging in to ${alias} with ${command}`);
  const shown = new ProgressNotification({ title, quietMs: QUIET_MS, onCancel: cancel });
  return {
    print(text) {
      printed = (printed + text).slice(-SHOWN_CHARACTERS);
      shown.report(withWebLinks(printed));
    },
    dispose: () => shown.dispose(),
  };
}

/** The page to log in on can be clicked, and shows where it leads. Nothing else becomes a link. */
function withWebLinks(text: string): string {
  return withoutLinks(text.replace(/\s+/g, ' ').trim()).replace(
    /https?:\/\/[^\s()[\]<>"]*[^\s()[\]<>".,]/g,
    (url) => `[${url.replace(/\?.*/, '')}](${url})`,
  );
}
