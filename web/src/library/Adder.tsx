// The ways to put something new into the library.
import {useRef, useState} from 'preact/hooks';
import type {Size} from '../api';
import {AnySize} from '../components/fields';
import {Action} from '../components/layout';
import {complain} from '../components/toasts';
import {go} from '../route';
import {call} from '../transport';
import {addFiles} from './adding';
import {isNamedAsGame} from './files';

export function Picker({
  label,
  isFolder,
  class: kind,
}: {
  label: string;
  isFolder?: boolean;
  class?: string;
}) {
  const input = useRef<HTMLInputElement>(null);
  const onChange = ({currentTarget}: {currentTarget: HTMLInputElement}) => {
    const files = [...(currentTarget.files ?? [])];
    void addFiles(
      isFolder ? files.filter((file) => isNamedAsGame(file.webkitRelativePath)) : files,
    );
    currentTarget.value = '';
  };
  return (
    <>
      <Action class={kind} onClick={() => input.current?.click()}>
        {label}
      </Action>
      <input
        ref={input}
        type="file"
        aria-label={label}
        hidden
        multiple
        {...(isFolder && {webkitdirectory: true})}
        onChange={onChange}
      />
    </>
  );
}

export function Adder() {
  const [size, setSize] = useState<Size>({width: 19, height: 19});
  const setUp = () =>
    call<string>('library/new', {...size, rules: 'japanese', komi: 6.5}).then(
      (id) => go('game', {id, view: 'edit'}),
      complain,
    );
  return (
    <div class="stack">
      <div class="drop">
        <b>Drop games or folders here</b>
        <span class="note">
          SGF, Tygem's .gib, WBaduk's .ngf, Pandanet's .ugf, or a zip of them
        </span>
        <div class="buttons">
          <Picker label="Choose files" class="primary" />
          <Picker label="Choose a folder" isFolder />
        </div>
      </div>
      <textarea
        rows={1}
        data-takes-games
        aria-label="Paste a game"
        placeholder="…or paste a game's text here"
      />
      <div class="pair ends">
        <AnySize value={size} onChange={setSize} />
        <Action onClick={() => void setUp()}>Set up a position</Action>
      </div>
    </div>
  );
}
