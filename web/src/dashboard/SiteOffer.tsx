// Sends a visitor to kiai's static site with the run's newest net, so the host searches nothing.
import {link} from '../route';
import {address, usePolled} from '../server';
import type {NetPage} from './types';

export function SiteOffer({site, run, title}: {site: string; run: string; title: string}) {
  const {data} = usePolled<NetPage>(address('run/nets', {run, page: 0, rated: false}), 10);
  const number = data?.nets[0]?.number;
  if (number === undefined) return null;
  const offer = new URL(address('run/net', {run, number}), location.href).href;
  return (
    <a href={site + link('nets', {offer, name: `Net ${number} of ${title}`})}>
      Play the newest net in your browser
    </a>
  );
}
