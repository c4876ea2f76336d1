import {useState} from 'preact/hooks';
import type {AppInfo} from '../api';
import {termsOfNet, usableNet} from '../components/NetChoice';
import {useStored} from '../hooks';
import type {Match, Terms} from './match';
import {MatchView} from './MatchView';
import {NewGame, withNet} from './NewGame';

const FIRST_TERMS: Terms = {
  width: 9,
  height: 9,
  komi: 7.5,
  handicap: 0,
  rules: 'chinese',
  human: 1,
  net: '',
  level: '3',
};

export function PlayPage({app, offeredNet}: {app: AppInfo; offeredNet: string | null}) {
  const [match, setMatch] = useStored<Match | null>('kiai.match.1', null);
  const [earlierNetTerms, setNetTerms] = useStored('kiai.netTerms.1', 'null');
  const [isChoosing, setChoosing] = useState(false);
  if (match && !isChoosing && !offeredNet) {
    return (
      <MatchView app={app} match={match} onChange={setMatch} onNewGame={() => setChoosing(true)} />
    );
  }

  const earlier = match?.terms ?? FIRST_TERMS;
  const net = usableNet(offeredNet ?? earlier.net, app);
  // The player's last terms stay, unless they were for a net that was trained on other ones.
  const netTerms = JSON.stringify(termsOfNet(net, app) ?? null);
  const keepsTerms = !offeredNet && netTerms === earlierNetTerms;
  const close = () => {
    setChoosing(false);
    location.hash = 'play';
  };
  return (
    <NewGame
      app={app}
      key={`${net} ${netTerms}`}
      initial={keepsTerms ? {...earlier, net} : withNet(earlier, net, app)}
      onStart={(terms, game) => {
        setMatch({terms, game, phase: 'playing', hopelessTurns: 0});
        setNetTerms(JSON.stringify(termsOfNet(terms.net, app) ?? null));
        close();
      }}
      onCancel={match ? close : undefined}
    />
  );
}
