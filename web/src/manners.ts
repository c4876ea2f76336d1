// How every page treats double clicks and the keyboard's focus.

/** A double click acts once, even if another button takes the place of the first. */
export function ignoreSecondClicks() {
  const onClick = (event: MouseEvent) => {
    if (event.detail < 2 || !(event.target instanceof Element)) return;
    if (!event.target.closest('button:not([data-repeats])')) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', onClick, true);
}

/** When the focused control goes away, the focus moves to what held it, and not to the page's top. */
export function keepFocus() {
  let holders: HTMLElement[] = [];
  addEventListener('focusin', (event) => {
    holders = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  const observer = new MutationObserver(() => {
    if (holders[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const heir = holders.find((holder) => holder.isConnected);
    heir?.setAttribute('tabindex', '-1');
    heir?.focus({preventScroll: true});
  });
  observer.observe(document.body, {childList: true, subtree: true});
}

/** Whether the keys belong to a field that the reader is typing in. */
export const isTyping = ({target}: Event) =>
  target instanceof Element && target.matches('textarea, select, input:not([type=checkbox])');
