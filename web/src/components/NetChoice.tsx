import type {AppInfo, NetTerms} from '../api';
import {Select} from './layout';

/** A net that the dashboard linked to is not among the app's own, but its id says what it is. */
export function netName(id: string, {nets}: AppInfo): string {
  const name = nets.find((net) => net.id === id)?.name ?? `Net ${id.split(':')[1]} of the run`;
  return name === 'builtin' ? 'Built-in' : name;
}

/** The app's entry for that net. A run's newest stands for all of its nets. */
function entryFor(id: string, {nets}: AppInfo) {
  const listed = id.replace(/^run:\d+:/, 'run:newest:');
  return nets.find((net) => net.id === listed);
}

/** `id` if this server can have it, and otherwise the first net. */
export const usableNet = (id: string, app: AppInfo) => (entryFor(id, app) ? id : 'net:0');

/** The game that a run's net was trained on. */
export const termsOfNet = (id: string, app: AppInfo): NetTerms | undefined =>
  entryFor(id, app)?.terms ?? undefined;

export function NetChoice({
  app,
  value,
  onChange,
}: {
  app: AppInfo;
  value: string;
  onChange: (id: string) => void;
}) {
  const ids = [...new Set([...app.nets.map((net) => net.id), value])];
  return (
    <Select
      label="Net"
      value={value}
      options={ids.map((id) => [id, netName(id, app)])}
      onChange={onChange}
    />
  );
}
