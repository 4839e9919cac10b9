/** The sentence that asks for a name, in the page and in a dialog. The page draws the name as code. */
export function askForName<Name>(kind: string, name: Name): (string | Name)[] {
  return ['Type ', name, ` to delete this ${kind} and everything in it.`];
}
