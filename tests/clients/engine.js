// The real program, started with the command lines that the clients use.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {join} from 'node:path';
import process from 'node:process';
import {createInterface} from 'node:readline';
import {fileURLToPath, URL} from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const net = join(here, '../../nets/9x9.safetensors');

// The tests expect the built-in net, whatever default the developer has chosen.
process.env.KIAI_DEFAULT_NET = 'builtin';

export const program = process.env.KIAI_PROGRAM ?? join(here, '../../build/kiai');
export const asKiai = ['gtp', '--visits', '12', '--threads', '1'];
export const asKataGo = ['gtp', '-model', net, '-config', join(here, 'katago.cfg')];
export const asLeelaZero = ['--gtp', '--lagbuffer', '0', '--weights', net, '-v', '12', '-t', '1'];

export const vertex = /^([A-HJ-T]\d{1,2}|pass)$/;

// Hands over the lines of a stream one at a time.
class Lines {
  constructor(stream) {
    this.iterator = createInterface({input: stream})[Symbol.asyncIterator]();
  }

  // Undefined at the end.
  async next() {
    return (await this.iterator.next()).value;
  }

  async until(pattern) {
    for (;;) {
      const line = await this.next();
      assert.notEqual(line, undefined, `the output ended before ${pattern}`);
      if (pattern.test(line)) return line;
    }
  }
}

export class Engine {
  // The process ends with `test` at the latest.
  constructor(test, args, {mergeStderr = false, lineEnd = '\n'} = {}) {
    this.child = mergeStderr
      ? spawn('sh', ['-c', 'exec "$@" 2>&1', 'sh', program, ...args])
      : spawn(program, args);
    this.exit = once(this.child, 'close');
    this.out = new Lines(this.child.stdout);
    this.err = new Lines(this.child.stderr);
    this.lineEnd = lineEnd;
    test.after(() => this.child.kill());
  }

  // In one write, without waiting for the replies.
  send(...commands) {
    this.child.stdin.write(commands.map((command) => command + this.lineEnd).join(''));
  }

  // The next reply up to its blank line. Any line outside a reply fails the test.
  async reply() {
    const lines = [await this.out.next()];
    assert.match(lines[0], /^[=?]/);
    for (let line; (line = await this.out.next()); ) lines.push(line);
    return lines.join('\n');
  }

  // Sends the commands at once, expects each to succeed, and returns the last one's text.
  async ask(...commands) {
    this.send(...commands);
    let reply;
    for (const command of commands) {
      reply = await this.reply();
      assert.match(reply, /^=/, `${command}: ${reply}`);
    }
    return reply.slice(1).trim();
  }

  async quit() {
    await this.ask('quit');
    assert.equal(await this.out.next(), undefined);
    assert.deepEqual(await this.exit, [0, null]);
  }
}
