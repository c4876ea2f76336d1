// A time control, which is kept as the words that kiai takes: "byoyomi 600 30 3".
import {NumberField} from '../components/fields';
import {Select} from '../components/layout';

const USUAL: Record<string, string> = {
  none: 'none',
  byoyomi: 'byoyomi 600 30 3',
  fischer: 'fischer 300 10',
};

export function ClockFields({value, onChange}: {value: string; onChange: (clock: string) => void}) {
  const [kind = 'none', ...numbers] = value.split(' ');
  const field = (index: number, label: string, min: number, max: number, unit = 1) => (
    <NumberField
      label={label}
      min={min}
      max={max}
      step={unit === 1 ? 1 : 'any'}
      value={Number((Number(numbers[index]) / unit).toPrecision(12))}
      onChange={(number) =>
        onChange([kind, ...numbers.with(index, String(number * unit))].join(' '))
      }
    />
  );
  return (
    <>
      <Select
        label="Clock"
        value={kind}
        options={[
          ['none', 'None'],
          ['byoyomi', 'Byo-yomi'],
          ['fischer', 'Fischer'],
        ]}
        onChange={(name) => onChange(USUAL[name] ?? 'none')}
      />
      {kind === 'byoyomi' && (
        <div class="pair">
          {field(0, 'Minutes', 0, 600, 60)}
          {field(2, 'Periods', 1, 99)}
          {field(1, 'Seconds each', 1, 3600)}
        </div>
      )}
      {kind === 'fischer' && (
        <div class="pair">
          {field(0, 'Minutes', 0.05, 600, 60)}
          {field(1, 'Seconds a move', 1, 3600)}
        </div>
      )}
    </>
  );
}
