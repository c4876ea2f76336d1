// Gets KataGo's published nets. kiai reaches their server only when the reader asks.
import {useEffect, useRef, useState} from 'preact/hooks';
import {messageOf, sentence} from '../api';
import {Action, Card, Notice} from '../components/layout';
import {complain} from '../components/toasts';
import {bytes, count} from '../format';
import {useAnswer, useRepeated} from '../hooks';
import {call} from '../transport';
import type {NetList} from '../types';

interface Published {
  licence: string;
  nets: {name: string; bytes: number; visitsASecond: number; isSuggested: boolean}[];
}

interface Download {
  name: string;
  bytes: number;
  wholeBytes: number;
  isRunning: boolean;
  failure: string;
}

export function PublishedNets({nets, onChoose}: {nets: NetList; onChoose: (id: string) => void}) {
  const [attempt, setAttempt] = useState(0);
  const {answer: published, error} = useAnswer(
    attempt > 0 ? () => call<Published>('published/list') : undefined,
    [attempt],
  );
  const {data: download, refresh} = useRepeated(
    () => call<Download | null>('published/progress'),
    [],
    (now) => (now?.isRunning ? 0.3 : 3),
  );
  const awaited = useRef('');
  useEffect(() => {
    if (download?.name !== awaited.current || download.isRunning || download.failure) return;
    awaited.current = '';
    onChoose(`net:${download.name}`);
  }, [download]);
  const get = (name: string) => {
    awaited.current = name;
    refresh(() => call<Download | null>('published/get', {name})).catch(complain);
  };
  const isInstalled = (name: string) => nets.choices.some(({id}) => id === `net:${name}`);

  return (
    <Card
      title="Stronger nets"
      note="The KataGo project publishes them. One that you choose is also used by kiai review and kiai gtp."
      class="stack"
    >
      {!published && (
        <div class="buttons">
          <Action
            isOff={attempt > 0 && error === undefined}
            onClick={() => setAttempt(attempt + 1)}
          >
            {attempt > 0 && error === undefined
              ? 'Asking their server…'
              : 'Show the published nets'}
          </Action>
        </div>
      )}
      {error !== undefined && <Notice>{messageOf(error)}</Notice>}
      {download?.failure && <Notice>{sentence(download.failure)}</Notice>}
      {download?.isRunning && (
        <div class="progress">
          <progress
            aria-label={`Getting ${download.name}`}
            value={download.bytes}
            max={download.wholeBytes}
          />
          <span class="note">
            {bytes(download.bytes)} of {bytes(download.wholeBytes)}
          </span>
          <Action onClick={() => get('')}>Stop</Action>
        </div>
      )}
      {published && (
        <>
          <ul class="rows">
            {published.nets.map(({name, bytes: size, visitsASecond, isSuggested}) => (
              <li key={name}>
                <span class="what">
                  <b>{name}</b>
                  <span class="note">
                    {bytes(size)} · about {count(visitsASecond)} visits a second here{' '}
                    {isSuggested && <span class="tag best">suggested</span>}
                  </span>
                </span>
                <Action
                  isOff={download?.isRunning || nets.chosen === `net:${name}`}
                  onClick={() => (isInstalled(name) ? onChoose(`net:${name}`) : get(name))}
                >
                  {nets.chosen === `net:${name}`
                    ? 'In use'
                    : isInstalled(name)
                      ? 'Use'
                      : 'Get and use'}
                </Action>
              </li>
            ))}
          </ul>
          <p class="note">{published.licence}</p>
        </>
      )}
    </Card>
  );
}
