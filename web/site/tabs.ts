// All tabs share one engine, as they share one server under `kiai ui`. The tab that holds a lock,
// the owner, runs the worker, and the others send it their jobs. When it closes, the next tab
// starts an engine from what is stored. A phone freezes hidden tabs, so a tab in view takes the
// lock from an owner that does not answer, unless that holds changes which are not stored.
import {EngineWorker} from './engineWorker';
import {type EngineStatus, type Job, type Outcome, WATCHED_LOCK, nameFor} from './messages';
import {Signal} from './signal';

const OWNER_LOCK = nameFor('owner');
const MOST_MISSED_ANSWERS = 4;
const MOST_QUICK_DEATHS = 3;
const QUICK_DEATH_MILLISECONDS = 30_000;
const ASLEEP = 'Another tab of kiai holds your latest changes, and is asleep. Go back to that tab.';
const LOST: Outcome = {status: 0, text: 'the engine stopped before it answered; try again'};

/** `engine` names one worker's life. */
type Message =
  | {kind: 'join'}
  | {kind: 'ask'}
  | {kind: 'status'; engine: string; status: EngineStatus}
  | {kind: 'job'; engine: string; id: string; job: Job}
  | {kind: 'taken'; id: string}
  | {kind: 'outcome'; id: string; outcome: Outcome};

export const engineStatus = new Signal<EngineStatus>({loading: 0});
/** Whether an engine has ended with changes that were not stored. */
export const hasLostChanges = new Signal(false);

const channel = new BroadcastChannel(nameFor('engine'));
const waiting = new Map<string, {job: Job; isTaken: boolean; settle(outcome: Outcome): void}>();
let currentEngine: string | undefined;
/** It has no worker once it has given up. */
let owned: {engine: string; status: EngineStatus; worker?: EngineWorker} | undefined;
let placeInQueue = new AbortController();
let missedAnswers = 0;

// A channel does not echo, and what a tab says to itself need not be copied to the others.
function tell(message: Message) {
  const isOwn = message.kind === 'job' ? owned : 'id' in message && waiting.has(message.id);
  if (!isOwn) channel.postMessage(message);
  hear(message);
}

function hear(message: Message) {
  if (message.kind === 'join') {
    if (owned && !owned.worker) startEngine();
  } else if (message.kind === 'ask') {
    owned?.worker?.wake();
    announce();
  } else if (message.kind === 'status') {
    if (!owned || owned.engine === message.engine) follow(message.engine, message.status);
  } else if (message.kind === 'job') {
    if (message.engine !== owned?.engine) return;
    tell({kind: 'taken', id: message.id});
    if (owned.worker) owned.worker.run(message.id, message.job);
    else tell({kind: 'outcome', id: message.id, outcome: LOST});
  } else if (message.kind === 'taken') {
    const entry = waiting.get(message.id);
    if (entry) entry.isTaken = true;
  } else {
    waiting.get(message.id)?.settle(message.outcome);
  }
}

function announce(status = owned?.status) {
  if (!owned || !status) return;
  owned.status = status;
  tell({kind: 'status', engine: owned.engine, status});
}

// A job that the last engine took may have been done, so it is not sent again.
function follow(engine: string, status: EngineStatus) {
  missedAnswers = 0;
  if (engine !== currentEngine && engineStatus.value.unsaved) hasLostChanges.set(true);
  engineStatus.set(status);
  if (engine === currentEngine) return;
  currentEngine = engine;
  for (const [id, {job, isTaken, settle}] of [...waiting]) {
    if (isTaken) settle(LOST);
    else tell({kind: 'job', engine, id, job});
  }
}

function startEngine(failure?: string, quickDeaths = 0) {
  const start = Date.now();
  const onDeath = (reason: string) => {
    const deaths = Date.now() - start < QUICK_DEATH_MILLISECONDS ? quickDeaths + 1 : 1;
    if (deaths < MOST_QUICK_DEATHS) {
      startEngine(
        `The engine stopped (${reason}) and was started again. Your saved games are safe.`,
        deaths,
      );
    } else {
      owned = {engine: crypto.randomUUID(), status: {}};
      announce({
        failure: `The engine cannot run (${reason}). Your saved games are safe. Reload the page to try again.`,
      });
    }
  };
  const worker = new EngineWorker({
    onStatus: (status) => announce({failure, ...status}),
    onOutcome: (id, outcome) => tell({kind: 'outcome', id, outcome}),
    onDeath,
  });
  owned = {engine: crypto.randomUUID(), status: {loading: 0, failure}, worker};
  announce();
}

async function queueToOwn(steal: boolean) {
  placeInQueue.abort();
  const {signal} = (placeInQueue = new AbortController());
  try {
    await navigator.locks.request(OWNER_LOCK, steal ? {steal} : {signal}, () => {
      startEngine();
      return new Promise(() => undefined);
    });
  } catch (error) {
    if (signal.aborted) return;
    if (!owned) throw error;
    owned.worker?.end();
    owned = undefined;
    void queueToOwn(false);
    tell({kind: 'ask'});
  }
}

function checkOnOwner() {
  if (owned || document.hidden) return;
  missedAnswers += 1;
  if (missedAnswers <= MOST_MISSED_ANSWERS) return tell({kind: 'ask'});
  missedAnswers = 0;
  if (engineStatus.value.unsaved) engineStatus.set({...engineStatus.value, failure: ASLEEP});
  else void queueToOwn(true);
}

// The engine searches only while some tab holds this lock.
function holdLockWhileInView() {
  if (document.hidden) return;
  const hidden = new Promise((resolve) =>
    document.addEventListener('visibilitychange', resolve, {once: true}),
  );
  void navigator.locks.request(WATCHED_LOCK, {mode: 'shared'}, () => {
    tell({kind: 'ask'});
    return hidden;
  });
}

export function joinTabs() {
  channel.onmessage = ({data}: MessageEvent<Message>) => hear(data);
  void queueToOwn(false);
  tell({kind: 'join'});
  tell({kind: 'ask'});
  setInterval(checkOnOwner, 1000);
  holdLockWhileInView();
  document.addEventListener('visibilitychange', holdLockWhileInView);
  // Safari keeps a page that is left, with its worker frozen. In the middle of a save, that would
  // keep the library from every later page.
  addEventListener('pagehide', () => owned?.worker?.end());
  addEventListener('pageshow', ({persisted}) => persisted && location.reload());
}

/** Waits for an engine, if there is none yet. */
export function runJob(job: Job): Promise<Outcome> {
  const id = crypto.randomUUID();
  return new Promise((resolve) => {
    const settle = (outcome: Outcome) => {
      waiting.delete(id);
      resolve(outcome);
    };
    waiting.set(id, {job, isTaken: false, settle});
    if (currentEngine) tell({kind: 'job', engine: currentEngine, id, job});
  });
}
