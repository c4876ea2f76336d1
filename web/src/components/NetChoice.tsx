import type {AppInfo} from '../api';
import {Select} from './layout';

/** A net that the dashboard linked to is not among the app's own, but its id says what it is. */
export function netName(id: string, {nets}: AppInfo): string {
  const name = nets.find((net) => net.id === id)?.name ?? `Net ${id.split(':')[1]} of the run`;
  return name === 'builtin' ? 'Built-in' : name;
}

/** `id` if this server can have it, and otherwise the first net. */
export function usableNet(id: string, app: AppInfo): string {
  const run = /^run:\d+:(.*)/s.exec(id)?.[1];
  const listed = run === undefined ? id : `run:newest:${run}`;
  return app.nets.some((net) => net.id === listed) ? id : 'net:0';
}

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
