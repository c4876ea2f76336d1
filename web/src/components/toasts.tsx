// One message at a time, which stays in view wherever the page is scrolled to.
import type {ComponentChildren} from 'preact';
import {useEffect, useLayoutEffect, useState} from 'preact/hooks';
import {messageOf} from '../api';

interface Toast {
  content: ComponentChildren;
  isAlert?: boolean;
  /** Otherwise it stays until it is closed, or the reader goes elsewhere. */
  fades?: boolean;
  /** It is about the page that the reader is being taken to. */
  outlastsPage?: boolean;
}

const FADE_MILLISECONDS = 6000;

let show: (toast?: Toast) => void = () => undefined;

export const announce = (toast?: Toast) => show(toast);

export const complain = (error: unknown) =>
  show({content: messageOf(error), isAlert: true, fades: true});

/** The offer stays if undoing fails. */
export function offerUndo(news: string, undo: () => Promise<unknown>, failure = '') {
  const onClick = () =>
    void undo().then(
      () => show(),
      (error) => offerUndo(news, undo, messageOf(error)),
    );
  show({
    isAlert: failure !== '',
    content: (
      <>
        {news} {failure}{' '}
        <button type="button" onClick={onClick}>
          Undo
        </button>
      </>
    ),
  });
}

export function Toasts({visit}: {visit: number}) {
  const [toast, setToast] = useState<Toast>();
  show = setToast;
  useLayoutEffect(
    () => setToast((old) => (old?.outlastsPage ? {...old, outlastsPage: false} : undefined)),
    [visit],
  );
  useEffect(() => {
    if (!toast?.fades) return;
    const timer = setTimeout(() => setToast(undefined), FADE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [toast]);
  if (!toast) return null;
  return (
    <div class="toast" role={toast.isAlert ? 'alert' : 'status'}>
      <div>{toast.content}</div>
      <button type="button" class="quiet" aria-label="Close" onClick={() => setToast(undefined)}>
        ✕
      </button>
    </div>
  );
}
