// Runs one program again and again, each time in a new context with its own globals, modules and `process`.
// A program that reaches for anything that this does not stand in for is left to a fresh Node.
"use strict";

const { Console } = require("console");
const EventEmitter = require("events");
const fs = require("fs");
const { createRequire } = require("module");
const path = require("path");
const { Readable, Writable } = require("stream");
const url = require("url");
const vm = require("vm");

const [ORDERS, ANSWERS, STREAMS] = [3, 4, [5, 6, 7]];
const CASES_BETWEEN_COLLECTIONS = 200;
const SCRIPT = process.argv[2];
/** These keep nothing from one case for the next. Each case gets copies of their tables of functions. */
const MODULES = "assert assert/strict buffer events fs fs/promises os path readline readline/promises stream stream/consumers string_decoder url util".split(" ");
const GLOBALS = "Buffer TextDecoder TextEncoder URL performance queueMicrotask structuredClone".split(" ");
const bare = new Set(vm.runInNewContext("Object.getOwnPropertyNames(globalThis)"));
const STOOD_IN = /^(process|global|(set|clear)(Timeout|Interval|Immediate))$/;
const UNKNOWN = Object.getOwnPropertyNames(globalThis).filter((it) => !bare.has(it) && !GLOBALS.includes(it) && !STOOD_IN.test(it));
const OF_PROCESS = "arch cpuUsage cwd hrtime memoryUsage nextTick pid platform uptime version versions".split(" ");
/** What Node's modules make is of this context's classes, which `instanceof` must take for the program's own. */
const CLASSES = [...bare].filter((name) => /^[A-Z]/.test(name) && typeof globalThis[name] === "function");
const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
/** Thrown to get out of a program that has exited. */
const EXIT = Symbol("exit");

const say = (line) => fs.writeSync(ANSWERS, `${line}\n`);

function giveUp() {
  say("undecided");
  process.reallyExit(1);
}

function nextOrder() {
  const line = Buffer.allocUnsafe(4096);
  const length = fs.readSync(ORDERS, line);
  return length ? line.toString("utf8", 0, length - 1) : process.reallyExit(0);
}

function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const sourceOf = remembered((file) => {
  const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF?(#!.*)?/, "");
  const unfit = [
    // Opening standard output anew would empty it here, where it is a file.
    /\/dev\/(stdout|stderr|fd)/,
    // These could tell the two contexts' classes apart.
    /\.constructor\b(?!\.name)|getPrototypeOf|isPrototypeOf|__proto__/,
    new RegExp(`(?<![.\\w])(${UNKNOWN.join("|")})\\s*[.(]`),
  ];
  return unfit.some((pattern) => pattern.test(text)) ? giveUp() : text;
});

const declaredType = remembered((folder) => {
  const file = path.join(folder, "package.json");
  if (fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, "utf8")).type;
  return folder === path.dirname(folder) ? undefined : declaredType(path.dirname(folder));
});

/** The compiled text of a CommonJS module; null for an ES module. */
const commonScript = remembered((file) => {
  let type = { ".mjs": "module", ".cjs": "commonjs" }[path.extname(file)];
  try {
    type ??= declaredType(path.dirname(file));
    if (type === "module") return null;
    return new vm.Script(`(function (${PARAMETERS}) {${sourceOf(file)}\n})`, { filename: file, importModuleDynamically: giveUp });
  } catch {
    // The releases that can require an ES module also tell one by its syntax.
    return type === undefined && process.features.require_module ? null : giveUp();
  }
});

const resolved = remembered((key) => {
  const [from, name] = key.split("\0");
  try {
    return createRequire(from).resolve(name);
  } catch {
    return giveUp();
  }
});

class Case {
  isOver = false;
  hasEnded = false;
  hasToUnwind = false;
  isAwaited = false;
  hasJoinedClasses = false;
  modules = new Map();
  cleanUps = [];

  constructor(words) {
    STREAMS.forEach((stream, number) => {
      fs.closeSync(number);
      fs.openSync(`/dev/fd/${stream}`, number ? "a" : "r") === number || giveUp();
    });
    this.process = this.standInForProcess(words);
    this.context = vm.createContext(vm.constants?.DONT_CONTEXTIFY ?? {});
    const global = vm.runInContext("globalThis", this.context);
    const console = new Console({ stdout: this.stdout, stderr: this.stderr, ignoreErrors: false });
    Object.assign(global, { console: Object.assign(console, { Console }), global, process: this.process });
    this.global = global;
    GLOBALS.forEach((name) => (global[name] = globalThis[name]));
    for (const kind of ["Timeout", "Interval", "Immediate"]) {
      global[`clear${kind}`] = globalThis[`clear${kind}`];
      global[`set${kind}`] = (...parts) => {
        const timer = globalThis[`set${kind}`](...parts);
        this.cleanUps.push(() => globalThis[`clear${kind}`](timer));
        return timer;
      };
    }
  }

  standInForProcess(words) {
    const output = (fd) => {
      const write = (chunk, _, done) => (this.hasEnded || fs.writeSync(fd, chunk), done());
      return Object.assign(new Writable({ write }), { fd, isTTY: undefined });
    };
    [this.stdout, this.stderr] = [output(1), output(2)];
    const stdin = new Readable({
      read() {
        const chunk = Buffer.allocUnsafe(65536);
        setImmediate(() => {
          const length = this.destroyed ? 0 : fs.readSync(0, chunk);
          this.push(length ? chunk.subarray(0, length) : null);
        });
      },
    });
    this.cleanUps.push(() => stdin.destroy());
    const own = Object.assign(new EventEmitter(), {
      argv: [process.execPath, SCRIPT, ...words],
      env: { ...process.env },
      exitCode: undefined,
      stdin: Object.assign(stdin, { fd: 0, isTTY: undefined }),
      stdout: this.stdout,
      stderr: this.stderr,
      exit: (status) => {
        this.end(status ?? own.exitCode, false);
        throw EXIT;
      },
    });
    OF_PROCESS.forEach((name) => (own[name] = process[name]));
    own.on("newListener", (event) => event === "exit" || event === "SIGINT" || giveUp());
    const get = (_, name) => (name in own || !(name in process) ? own[name] : giveUp());
    return new Proxy(own, { get });
  }

  /** The text of a module that is about to run. */
  admit(file) {
    if (!this.hasJoinedClasses && sourceOf(file).includes("instanceof")) {
      this.hasJoinedClasses = true;
      const isInstance = Function.prototype[Symbol.hasInstance];
      for (const name of CLASSES) {
        const own = this.global[name];
        const value = function (it) {
          return isInstance.call(this, it) || (this === own && isInstance.call(globalThis[name], it));
        };
        Object.defineProperty(own, Symbol.hasInstance, { value, configurable: true });
      }
    }
    return sourceOf(file);
  }

  builtIn(name) {
    name = name.replace(/^node:/, "");
    if (name === "process") return this.process;
    if (!this.modules.has(name)) {
      const real = MODULES.includes(name) ? require(name) : giveUp();
      const copy = () => Object.create(Object.getPrototypeOf(real), Object.getOwnPropertyDescriptors(real));
      this.modules.set(name, { exports: typeof real === "function" ? real : copy() });
    }
    return this.modules.get(name).exports;
  }

  loadCommon(file) {
    if (!this.modules.has(file)) {
      const module = vm.runInContext("({ exports: {} })", this.context);
      this.modules.set(file, Object.assign(module, { filename: file }));
      if (file.endsWith(".json")) {
        module.exports = vm.runInContext("JSON", this.context).parse(sourceOf(file));
      } else {
        const load = (name) => {
          const found = resolved(`${file}\0${name}`);
          return path.isAbsolute(found) ? this.loadCommon(found) : this.builtIn(found);
        };
        load.main = this.modules.get(SCRIPT);
        this.admit(file);
        const run = (commonScript(file) ?? giveUp()).runInContext(this.context);
        run.call(module.exports, module.exports, load, module, file, path.dirname(file));
      }
    }
    return this.modules.get(file).exports;
  }

  moduleAt(file) {
    if (!this.modules.has(file)) {
      const initializeImportMeta = (meta) => {
        const own = { url: url.pathToFileURL(file).href };
        Object.setPrototypeOf(meta, new Proxy(own, { get: (_, name) => own[name] ?? giveUp() }));
      };
      const options = { context: this.context, identifier: file, initializeImportMeta, importModuleDynamically: giveUp };
      this.modules.set(file, commonScript(file) ? giveUp() : new vm.SourceTextModule(this.admit(file), options));
    }
    return this.modules.get(file);
  }

  async loadModule() {
    const link = (name, from) => {
      if (name.startsWith(".")) return this.moduleAt(path.resolve(path.dirname(from.identifier), name));
      const all = this.builtIn(name);
      const names = Object.keys(all).filter((it) => it !== "default");
      const fill = () => ["default", ...names].forEach((it) => module.setExport(it, it === "default" ? all : all[it]));
      const module = new vm.SyntheticModule(["default", ...names], fill, { context: this.context });
      return module;
    };
    let main;
    try {
      main = this.moduleAt(SCRIPT);
      await main.link(link);
    } catch {
      giveUp();
    }
    this.isAwaited = true;
    await main.evaluate().catch((error) => this.fail(error));
    this.isAwaited = false;
  }

  start() {
    commonScript(SCRIPT) ? this.loadCommon(SCRIPT) : this.loadModule();
  }

  fail(error) {
    if (error !== EXIT && !this.hasEnded) {
      this.stderr.write(`${error?.stack ?? String(error)}\n\nNode.js ${process.version}\n`);
      this.end(1, false);
    }
  }

  /** Unless nothing of the program is left to run, it waits until the output has been collected. */
  end(status, isDrained) {
    if (this.hasEnded) return;
    this.process.exitCode = status;
    if (!this.isOver) {
      this.isOver = true;
      try {
        this.process.emit("exit", status ?? 0);
      } catch (error) {
        error === EXIT || giveUp();
      }
      if (this.hasEnded) return;
    }
    status = Number(this.process.exitCode ?? 0);
    Number.isInteger(status) || giveUp();
    this.hasEnded = true;
    this.cleanUps.forEach((cleanUp) => cleanUp());
    this.hasToUnwind = !isDrained;
    say(isDrained ? `${status & 0xff} 0 0` : status & 0xff);
    isDrained || nextOrder();
  }
}

let current = null;
let served = 0;

process.on("uncaughtException", (error) => (current ? current.fail(error) : giveUp()));
process.on("unhandledRejection", (error) => (current ? current.fail(error) : giveUp()));
// Node tells here that a case has nothing left to do.
process.on("beforeExit", () => {
  if (current?.isAwaited && !current.hasEnded) giveUp();
  current?.end(current.process.exitCode, true);
  if (!current || current.hasToUnwind) say("ready");
  current = null;
  if (++served % CASES_BETWEEN_COLLECTIONS === 0) gc();
  const [, ...words] = nextOrder().split("\t");
  current = new Case(words);
  setImmediate(() => current.start());
});
