// A node's comment, which is saved as it is typed.
import {useEffect, useRef, useState} from 'preact/hooks';
import {Field} from '../components/layout';
import {useWindowEvent} from '../hooks';
import type {Study} from './useStudy';

const PAUSE_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 2000;

/** It needs the node's id as its key. */
export function CommentBox({study}: {study: Study}) {
  const {id, comment = ''} = study.node;
  const [draft, setDraft] = useState<string>();
  // `was` is the text that the draft started from, by which kiai notices another page's change.
  const own = useRef({draft, was: comment, timer: 0, isSaving: false}).current;

  async function save() {
    clearTimeout(own.timer);
    const text = own.draft;
    if (text === undefined || own.isSaving) return;
    own.isSaving = true;
    const isSaved = await study.edit('comment', {text, was: own.was}, id);
    own.isSaving = false;
    if (isSaved) own.was = text;
    if (isSaved && own.draft === text) setDraft((own.draft = undefined));
    else own.timer = setTimeout(() => void save(), isSaved ? 0 : RETRY_MILLISECONDS);
  }
  useEffect(() => () => void save(), []);
  useWindowEvent('beforeunload', (event) => own.draft !== undefined && event.preventDefault());

  return (
    <Field label="Comment">
      <textarea
        rows={3}
        value={draft ?? comment}
        onInput={({currentTarget: {value}}) => {
          if (own.draft === undefined) own.was = comment;
          setDraft((own.draft = value));
          clearTimeout(own.timer);
          own.timer = setTimeout(() => void save(), PAUSE_MILLISECONDS);
        }}
        onBlur={() => void save()}
      />
    </Field>
  );
}
