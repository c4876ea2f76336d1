// The small pieces that every page is made of.
import type {ComponentChildren} from 'preact';
import type {Color} from '../api';
import {colorName} from '../format';

interface Parent {
  children?: ComponentChildren;
}

interface CardProps extends Parent {
  title: string;
  note?: string;
  tools?: ComponentChildren;
  class?: string;
}

export function Card({title, note, tools, class: extra = '', children}: CardProps) {
  return (
    <section class={`card ${extra}`} aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {note && <p class="note">{note}</p>}
        </div>
        {tools}
      </header>
      {children}
    </section>
  );
}

export const Notice = ({children}: Parent) => (
  <p class="notice" role="alert">
    {children}
  </p>
);

/** Stands where there is no data yet. */
export const Pending = ({children}: Parent) => <p class="pending">{children}</p>;

export const Stone = ({color}: {color: Color}) => (
  <span class={`stone ${color > 0 ? 'black' : 'white'}`} role="img" aria-label={colorName(color)} />
);

export const Field = ({label, children}: Parent & {label: string}) => (
  <label class="field">
    <span>{label}</span>
    {children}
  </label>
);

interface ToggleProps {
  label: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}

export const Toggle = ({label, isOn, onChange}: ToggleProps) => (
  <label class="toggle">
    <input type="checkbox" checked={isOn} onChange={() => onChange(!isOn)} />
    {label}
  </label>
);

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, name: string][];
  onChange: (value: T) => void;
}

/** A few options, all in view. */
export function Segments<T>({label, value, options, onChange}: ChoiceProps<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button
          key={name}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

export function Select<T extends string | number>({
  label,
  value,
  options,
  onChange,
}: ChoiceProps<T>) {
  return (
    <Field label={label}>
      <select
        value={value}
        onChange={(event) => onChange(options[event.currentTarget.selectedIndex]?.[0] ?? value)}
      >
        {options.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** The first column holds names, and the others figures. */
export const Table = ({columns, children}: Parent & {columns: string[]}) => (
  <div class="table">
    <table>
      <thead>
        <tr>{columns.map((name) => (name ? <th key={name}>{name}</th> : <td key="" />))}</tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </div>
);

interface ActionProps extends Parent {
  onClick: () => void;
  class?: string;
  isOff?: boolean;
  isPressed?: boolean;
}

/** A button that keeps the keyboard's focus while it is off, which a disabled one would lose. */
export const Action = ({onClick, class: kind, isOff, isPressed, children}: ActionProps) => (
  <button
    type="button"
    class={kind}
    aria-disabled={!!isOff}
    aria-pressed={isPressed}
    onClick={() => !isOff && onClick()}
  >
    {children}
  </button>
);

export function saveFile(name: string, content: BlobPart) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([content], {type: 'application/octet-stream'}));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
