// Fields for a game's terms.
import {useState} from 'preact/hooks';
import type {Size} from '../api';
import {RULES} from '../rules';
import {Field, Segments, Select} from './layout';

const SIDES = Array.from({length: 18}, (_, i): [number, string] => [i + 2, String(i + 2)]);

interface FieldProps<T> {
  value: T;
  onChange: (value: T) => void;
}

interface NumberProps extends FieldProps<number> {
  label: string;
  min: number;
  max: number;
  step?: number | 'any';
}

/** It gives NaN while what is typed is no number. */
export function NumberField({label, value, onChange, ...limits}: NumberProps) {
  // As it was typed, or "-" and "7." could not be.
  const [typed, setTyped] = useState('');
  return (
    <Field label={label}>
      <input
        type="number"
        required
        {...limits}
        value={Object.is(parseFloat(typed), value) ? typed : value}
        onInput={({currentTarget}) => {
          setTyped(currentTarget.value);
          onChange(parseFloat(currentTarget.value));
        }}
      />
    </Field>
  );
}

export const UsualSizes = ({value: {width, height}, onChange}: FieldProps<Size>) => (
  <Segments
    label="Board"
    value={width === height ? width : 0}
    options={[9, 13, 19].map((side) => [side, `${side}×${side}`])}
    onChange={(side) => onChange({width: side, height: side})}
  />
);

export const AnySize = ({value: {width, height}, onChange}: FieldProps<Size>) => (
  <div class="pair">
    <Select
      label="Width"
      value={width}
      options={SIDES}
      onChange={(side) => onChange({width: side, height})}
    />
    <Select
      label="Height"
      value={height}
      options={SIDES}
      onChange={(side) => onChange({width, height: side})}
    />
  </div>
);

export function RulesField({value, onChange}: FieldProps<string>) {
  const options = Object.entries(RULES).map(([id, {name}]): [string, string] => [id, name]);
  if (!(value in RULES)) options.push([value, value]);
  return <Select label="Rules" value={value} options={options} onChange={onChange} />;
}

const ENCODINGS: [string, string][] = [
  ['GB18030', 'Chinese, simplified'],
  ['Big5', 'Chinese, traditional'],
  ['Shift_JIS', 'Japanese, Shift-JIS'],
  ['EUC-JP', 'Japanese, EUC'],
  ['EUC-KR', 'Korean'],
  ['Windows-1252', 'Western European'],
  ['Windows-1250', 'Central European'],
  ['Windows-1251', 'Cyrillic'],
];

export function EncodingField({value, onChange}: FieldProps<string>) {
  const isListed = ENCODINGS.some(([name]) => name === value);
  const options: [string, string][] = isListed
    ? ENCODINGS
    : [[value, value || 'Choose…'], ...ENCODINGS];
  return <Select label="Text encoding" value={value} options={options} onChange={onChange} />;
}
