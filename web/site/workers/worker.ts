// Runs the app's C++ as `kiai ui` does: it answers calls, and searches in between.
import {
  DATA_FOLDER,
  type EngineStatus,
  type FromWorker,
  type Job,
  type Outcome,
  type ToWorker,
  WATCHED_LOCK,
} from '../messages';
import {type Engine, type Site, loadEngine} from './engine';
import {PickedNet} from './pickedNet';
import {FolderStore} from './storage';

const SLICE_SECONDS = 0.05;
const RETRY_MILLISECONDS = 2000;

const send = (message: FromWorker) => postMessage(message);
const reasonOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

class Session {
  private status: EngineStatus = {};
  private lastTask: Promise<unknown> = Promise.resolve();
  private isWorking = false;
  private wasWoken = false;
  private retry?: number;

  private readonly site: Site;

  constructor(
    private readonly engine: Engine,
    private readonly store: FolderStore,
    private readonly net: PickedNet,
  ) {
    this.site = new engine.Site(DATA_FOLDER, net.path);
    this.report({threads: engine.threads()});
  }

  /** Whatever the job changed is stored before it is answered. */
  async run(id: string, job: Job) {
    await this.inTurn(async () => {
      const outcome = await this.perform(job);
      await this.save();
      send({kind: 'outcome', id, outcome});
    });
    await this.work();
  }

  /** Goes on until nothing is left, or no tab is in view. */
  async work() {
    this.wasWoken = true;
    if (this.isWorking) return;
    this.isWorking = true;
    while (this.wasWoken) {
      this.wasWoken = false;
      // Waiting for this answer also lets new jobs in.
      const {held} = await navigator.locks.query();
      const isWatched = held?.some(({name}) => name === WATCHED_LOCK);
      await this.inTurn(async () => (isWatched ? this.workOnce() : this.engine.setPaused(true)));
    }
    this.isWorking = false;
  }

  private inTurn(task: () => Promise<void>) {
    return (this.lastTask = this.lastTask.then(task));
  }

  private async workOnce() {
    const {status, text} = this.site.work(SLICE_SECONDS);
    if (status !== 200) throw new Error(text);
    if (text === 'true') this.wasWoken = true;
    await this.save();
  }

  private async perform(job: Job): Promise<Outcome> {
    try {
      if (job.kind === 'pickNet') return await this.net.replace(job.file, this.site);
      if (job.kind === 'removeNet') return await this.net.remove(this.site);
      const bytes = new Uint8Array((await job.bytes?.arrayBuffer()) ?? []);
      return this.site.call(job.name, job.args, bytes);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      return {status: 400, text: `that file cannot be read (${error.name})`};
    }
  }

  // After a failure the changes stay in memory, where they can still be exported.
  private async save() {
    if (!this.store.hasChanges || this.retry) return;
    try {
      await this.store.save();
      if (this.status.unsaved) this.report({unsaved: undefined});
    } catch (error) {
      const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
      this.report({unsaved: isFull ? 'it is full' : reasonOf(error)});
      this.retry = setTimeout(() => {
        this.retry = undefined;
        void this.inTurn(() => this.save());
      }, RETRY_MILLISECONDS);
    }
  }

  private report(change: EngineStatus) {
    this.status = {...this.status, ...change};
    send({kind: 'status', status: this.status});
  }
}

async function start(lifeLock: string) {
  void navigator.locks.request(lifeLock, () => {
    send({kind: 'alive'});
    return new Promise(() => undefined);
  });
  const engine = await loadEngine((loading) => send({kind: 'status', status: {loading}}));
  const store = await FolderStore.open(engine.FS, DATA_FOLDER);
  return new Session(engine, store, await PickedNet.restore(engine.FS));
}

let session: Promise<Session>;

// After a trap the program's memory cannot be trusted, so the page starts a new worker.
onmessage = async ({data}: MessageEvent<ToWorker>) => {
  try {
    if (data.kind === 'start') session = start(data.lifeLock);
    const started = await session;
    await (data.kind === 'job' ? started.run(data.id, data.job) : started.work());
  } catch (error) {
    send({kind: 'died', reason: reasonOf(error)});
  }
};
