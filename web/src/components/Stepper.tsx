// Stepping through a game's moves.

const clamp = (index: number, last: number) => Math.min(Math.max(index, 0), last);

/** Where a key leads from `index`. A key that leads somewhere goes no further. */
export function indexAfterKey(
  event: KeyboardEvent,
  index: number,
  last: number,
): number | undefined {
  const stride = event.shiftKey ? 10 : 1;
  const targets: Record<string, number> = {
    ArrowLeft: index - stride,
    ArrowRight: index + stride,
    Home: 0,
    End: last,
  };
  const target = targets[event.key];
  if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  event.preventDefault();
  event.stopPropagation();
  return clamp(target, last);
}

interface StepperProps {
  index: number;
  last: number;
  label?: string;
  onChange: (index: number) => void;
}

export function Stepper({index, last, label, onChange}: StepperProps) {
  const button = (name: string, target: number, icon: string) => (
    <button
      type="button"
      aria-label={name}
      title={name}
      data-repeats
      aria-disabled={clamp(target, last) === index}
      onClick={() => onChange(clamp(target, last))}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={icon} />
      </svg>
    </button>
  );
  return (
    <div
      class="stepper"
      onKeyDown={(event) => {
        const target = indexAfterKey(event, index, last);
        if (target !== undefined) onChange(target);
      }}
    >
      {button('First move', 0, 'M4 3v10M12 3 7 8l5 5')}
      {button('Previous move', index - 1, 'M10 3 5 8l5 5')}
      <output>{label ?? `Move ${index} of ${last}`}</output>
      {button('Next move', index + 1, 'm6 3 5 5-5 5')}
      {button('Last move', last, 'M12 3v10M4 3l5 5-5 5')}
    </div>
  );
}
