import { messageOf } from '../../ops';

/** Makes a parser the `check` of an input box, so that a prompt accepts what a call does. */
export function validatorFor(
  parse: (text: string) => unknown,
): (text: string) => string | undefined {
  return (text) => {
    try {
      parse(text);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
}
