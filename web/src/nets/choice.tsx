import {Select} from '../components/layout';
import {useRepeated} from '../hooks';
import {call} from '../transport';
import type {NetList, NetTerms} from '../types';

export const useNets = () =>
  useRepeated(
    () => call<NetList>('nets/list'),
    [],
    () => 10,
  );

/** A run's newest net stands in the list for all of its nets. */
function entryFor(id: string, {choices}: NetList) {
  const listed = id.replace(/^run:\d+:/, 'run:newest:');
  return choices.find((net) => net.id === listed);
}

/** `id` if kiai has it, and otherwise the chosen net. */
export const usableNet = (id: string, nets: NetList) => (entryFor(id, nets) ? id : nets.chosen);

/** The game that a run's net was trained on. */
export const termsOfNet = (id: string, nets: NetList): NetTerms | undefined =>
  entryFor(id, nets)?.terms ?? undefined;

interface NetChoiceProps {
  nets: NetList;
  value: string;
  onChange: (id: string) => void;
}

export function NetChoice({nets, value, onChange}: NetChoiceProps) {
  const options = nets.choices.map(({id, name}): [string, string] => [id, name]);
  if (!options.some(([id]) => id === value))
    options.push([value, `Net ${value.split(':')[1]} of the run`]);
  return <Select label="Net" value={value} options={options} onChange={onChange} />;
}
