// Confirms a point that a finger has aimed at, and nudges it where the finger missed.

const NUDGES: [name: string, key: string, icon: string][] = [
  ['Left', 'ArrowLeft', 'M10 3 5 8l5 5'],
  ['Up', 'ArrowUp', 'm3 10 5-5 5 5'],
  ['Down', 'ArrowDown', 'm3 6 5 5 5-5'],
  ['Right', 'ArrowRight', 'm6 3 5 5-5 5'],
];

interface AimBarProps {
  label: string;
  onNudge: (key: string) => void;
  onConfirm: () => void;
  onCancel: () => void;
}

export const AimBar = ({label, onNudge, onConfirm, onCancel}: AimBarProps) => (
  <div class="aim-bar" role="group" aria-label="Aim">
    <button type="button" class="quiet" aria-label="Cancel" onClick={onCancel}>
      ✕
    </button>
    {NUDGES.map(([name, key, icon]) => (
      <button
        key={name}
        type="button"
        class="icon"
        aria-label={name}
        data-repeats
        onClick={() => onNudge(key)}
      >
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d={icon} />
        </svg>
      </button>
    ))}
    <button type="button" class="primary" onClick={onConfirm}>
      {label}
    </button>
  </div>
);
