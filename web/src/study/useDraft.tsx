// Text that is saved as it is typed.
import {useEffect, useRef, useState} from 'preact/hooks';
import {ApiError, messageOf} from '../api';
import {announce, complain} from '../components/toasts';
import {useWindowEvent} from '../hooks';

const PAUSE_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 2000;

/**
 * The properties of a field that shows `value`. `save` also gets the text that the draft started
 * from, by which kiai notices another page's change.
 */
export function useDraft(
  value: string,
  save: (text: string, was: string) => Promise<unknown>,
  isLine = false,
) {
  const [draft, setDraft] = useState<string>();
  const own = useRef({draft, was: value, timer: 0, isSaving: false, hasFocus: false}).current;
  const isUnsaved = () => own.draft !== undefined && own.draft !== own.was;

  async function flush() {
    clearTimeout(own.timer);
    const text = own.draft;
    if (own.isSaving) return;
    if (text === undefined || !isUnsaved()) {
      // kiai tidies a line, which must not disturb whoever is still typing it.
      if (!own.hasFocus || !isLine) setDraft((own.draft = undefined));
      return;
    }
    own.isSaving = true;
    let pause = 0;
    try {
      await save(text, own.was);
      own.was = text;
    } catch (error) {
      if (error instanceof ApiError && error.status === 400) {
        setDraft((own.draft = undefined));
        const content = (
          <>
            {messageOf(error)} This was not saved: <span class="command">{text}</span>
          </>
        );
        announce({content, isAlert: true});
      } else {
        complain(error);
        pause = RETRY_MILLISECONDS;
      }
    }
    own.isSaving = false;
    own.timer = setTimeout(() => void flush(), pause);
  }
  useEffect(() => () => void flush(), []);
  useWindowEvent('beforeunload', (event) => isUnsaved() && event.preventDefault());

  return {
    value: draft ?? value,
    onInput({currentTarget}: {currentTarget: {value: string}}) {
      own.hasFocus = true;
      if (own.draft === undefined) own.was = value;
      setDraft((own.draft = currentTarget.value));
      clearTimeout(own.timer);
      own.timer = setTimeout(() => void flush(), PAUSE_MILLISECONDS);
    },
    onBlur() {
      own.hasFocus = false;
      void flush();
    },
  };
}
