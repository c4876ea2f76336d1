// The engine's worker, as the tab that owns it sees it. It notices every way for a worker to end.
import type {EngineStatus, FromWorker, Job, Outcome, ToWorker} from './messages';

/** The build fills this in, as the file's name holds its hash. */
declare const WORKER_FILE: string;

// Loading a large net or thousands of games keeps it silent for a long time.
const LONGEST_SILENCE_SECONDS = 180;

export interface WorkerListener {
  onStatus(status: EngineStatus): void;
  onOutcome(id: string, outcome: Outcome): void;
  onDeath(reason: string): void;
}

export class EngineWorker {
  private readonly worker = new Worker(WORKER_FILE, {type: 'module'});
  private readonly lifeLock = crypto.randomUUID();
  private readonly watchdog = setInterval(() => this.countSilence(), 1000);
  private openJobs = 0;
  private silentSeconds = 0;
  private hasEnded = false;

  constructor(private readonly listener: WorkerListener) {
    this.worker.onmessage = ({data}: MessageEvent<FromWorker>) => this.hear(data);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.die(event.message || 'its program could not be loaded');
    };
    this.send({kind: 'start', lifeLock: this.lifeLock});
  }

  run(id: string, job: Job) {
    this.openJobs += 1;
    this.send({kind: 'job', id, job});
  }

  wake() {
    this.send({kind: 'wake'});
  }

  end() {
    this.hasEnded = true;
    clearInterval(this.watchdog);
    this.worker.terminate();
  }

  private send(message: ToWorker) {
    this.worker.postMessage(message);
  }

  private hear(message: FromWorker) {
    if (this.hasEnded) return;
    this.silentSeconds = 0;
    switch (message.kind) {
      case 'alive':
        // No event tells of a worker that the browser ends, but its lock comes free.
        void navigator.locks.request(this.lifeLock, () => this.die('the browser ended it'));
        break;
      case 'status':
        this.listener.onStatus(message.status);
        break;
      case 'outcome':
        this.openJobs -= 1;
        this.listener.onOutcome(message.id, message.outcome);
        break;
      case 'died':
        this.die(message.reason);
    }
  }

  // Ticks are counted, because the clock also runs while the device sleeps.
  private countSilence() {
    this.silentSeconds = this.openJobs > 0 ? this.silentSeconds + 1 : 0;
    if (this.silentSeconds > LONGEST_SILENCE_SECONDS) this.die('it no longer answered');
  }

  private die(reason: string) {
    if (this.hasEnded) return;
    this.end();
    this.listener.onDeath(reason);
  }
}
