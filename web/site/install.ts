// The page's side of the service worker: the first visit, and updates.
import {nameFor} from './messages';
import {Signal} from './signal';

const PATIENCE_MILLISECONDS = 15_000;
const RELOADED = nameFor('reloaded');

/** A new version that is ready. Calling it reloads every tab. */
export const update = new Signal<{install(): void} | undefined>(undefined);

function watchForUpdates(registration: ServiceWorkerRegistration) {
  const offer = () => {
    const {waiting} = registration;
    if (!waiting || !navigator.serviceWorker.controller) return;
    update.set({install: () => waiting.postMessage('update')});
  };
  const watch = () => registration.installing?.addEventListener('statechange', offer);
  offer();
  watch();
  registration.addEventListener('updatefound', watch);
  // An installed app may go for weeks without loading its page. Offline, the check just fails.
  document.addEventListener('visibilitychange', () => {
    if (!document.hidden) registration.update().catch(() => undefined);
  });
}

async function comeUnderControl() {
  const workers = navigator.serviceWorker;
  const changed = () =>
    new Promise((resolve) => workers.addEventListener('controllerchange', resolve, {once: true}));
  const controlled = workers.controller ? undefined : changed();
  const registration = await workers.register('service-worker.js');
  watchForUpdates(registration);
  // A forced reload passes the service worker by.
  if (controlled) registration.active?.postMessage('claim');
  await controlled;
  void changed().then(() => location.reload());
}

/**
 * Threads need headers that many hosts do not send. The service worker adds them, which takes one
 * reload. Where that fails, the app goes on with one thread.
 */
export async function install() {
  const isControlled = await Promise.race([
    comeUnderControl().then(
      () => true,
      () => false,
    ),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, false)),
  ]);
  if (crossOriginIsolated) return sessionStorage.removeItem(RELOADED);
  if (!isControlled || sessionStorage.getItem(RELOADED)) return;
  sessionStorage.setItem(RELOADED, 'yes');
  location.reload();
  await new Promise(() => undefined);
}
