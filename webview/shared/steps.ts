export type Step = -1 | 1;

const KEY_STEPS: Record<string, Step | undefined> = { ArrowLeft: -1, ArrowRight: 1 };
const MOUSE_STEPS: Record<number, Step | undefined> = { 3: -1, 4: 1 };

/** Alt with an arrow, and the mouse's side buttons. In a text field, those keys move by words. */
export function onBackAndForward(go: (step: Step) => void): void {
  const navigate = (event: Event, step: Step | undefined) => {
    if (!step) return;
    // The editor would otherwise go back in its own history as well.
    event.preventDefault();
    event.stopPropagation();
    go(step);
  };
  document.body.addEventListener('keydown', (event) => {
    const isTyping = event.composedPath()[0] instanceof HTMLInputElement;
    navigate(event, event.altKey && !isTyping ? KEY_STEPS[event.key] : undefined);
  });
  document.body.addEventListener('mouseup', (event) => navigate(event, MOUSE_STEPS[event.button]));
}
