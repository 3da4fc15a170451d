import type { IHasher } from "hash-wasm";
import { BodyIndex } from "../../../match/body-index.ts";
import { CallQueue } from "../../../match/call-queue.ts";
import { requestChanges } from "../../../match/difference/request-changes.ts";
import { spellRequest } from "../../../match/difference/spelling.ts";
import { fillPlaceholders } from "../../../match/fill-placeholders.ts";
import { nearestOf } from "../../../match/nearest.ts";
import { SearchAllowance } from "../../../match/search-allowance.ts";
import { encodeLatin1, equalBytes } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import { GAP } from "../../../model/placeholders.ts";
import { type ByteCall, bodyPieces, readWhole, sizeOf } from "../../../model/run.ts";
import { encodeCommand } from "../../../wire/redis/values.ts";
import type { FinderSettings, Match, Nearest } from "../../answering.ts";
import { commandName } from "../command-table.ts";
import { factsOf } from "../head.ts";
import type { Question } from "../question.ts";
import { errorCodeOf, replyOf } from "../recorded.ts";
import { CommandSecrets } from "../redact/command-secrets.ts";
import { RedisViews } from "../views.ts";

const SENDS_SCRIPT = /^EVAL(?:_RO)?$/;

export interface Hashers {
  readonly sha256: IHasher;
  /** Redis knows a script by this. */
  readonly sha1: IHasher;
}

/** Finds the ordinary call that a question is. Which connection asks it makes no difference. */
export class Matcher {
  readonly views: RedisViews;
  readonly all: CallQueue<ByteCall>;
  readonly #settings: FinderSettings;
  readonly allowance = new SearchAllowance();
  readonly #hashers: Hashers;
  readonly #byRoute: Map<string, CallQueue<ByteCall>>;
  readonly #indexes = new Map<CallQueue<ByteCall>, BodyIndex<ByteCall>>();
  /** The hashes of the scripts that the program has sent whole. */
  readonly #sentScripts = new Set<string>();

  constructor(calls: readonly ByteCall[], settings: FinderSettings, hashers: Hashers) {
    this.views = new RedisViews({ ...settings, hasher: hashers.sha256 });
    this.all = new CallQueue(settings.used, [...calls]);
    this.#settings = settings;
    this.#hashers = hashers;
    this.#byRoute = this.all.groupedBy(({ request }) => routeOf(request));
  }

  /** Recorded and live questions lose their credentials alike, so that another password makes no other command. */
  sanitized(question: Question): Question {
    const { sanitizer, codecs } = this.#settings;
    if (!sanitizer) return question;
    const clean = (text: string): string => {
      const bytes = encodeLatin1(text);
      const safe = sanitizer.body(bytes, []);
      return safe === bytes ? text : codecs.latin1(safe);
    };
    const commands = question.commands.map((words) => {
      const secrets = new CommandSecrets(sanitizer, words.length);
      const placed = words.map((word) => secrets.next(word));
      const whole = encodeCommand(placed);
      return clean(whole) === whole ? placed : placed.map(clean);
    });
    return { ...question, commands };
  }

  recorded(call: ByteCall): Question {
    return this.sanitized(this.views.question(call));
  }

  /** The next call of the same command, if it is this one byte for byte. Most are, and then need no reading. */
  sameAsNext(head: ByteCallHead, bytes: Uint8Array): ByteCall | undefined {
    const next = this.routeOf(head)?.next;
    // `find` takes note of each script that is sent.
    if (!next || SENDS_SCRIPT.test(factsOf(head).command) || next.request.headers.join() !== head.headers.join())
      return undefined;
    const pieces = bodyPieces(next, "request");
    return sizeOf(pieces) === bytes.length && equalBytes(readWhole(pieces), bytes) ? next : undefined;
  }

  find(head: ByteCallHead, question: Question): Match<ByteCall> {
    const { command } = factsOf(head);
    const [, script = ""] = question.commands.at(-1) ?? [];
    if (SENDS_SCRIPT.test(command)) this.#sentScripts.add(this.#hashOf(script));
    const route = this.#byRoute.get(routeOf(head));
    if (!route) return { kind: "unknown" };
    const index = this.#indexes.get(route) ?? new BodyIndex(route, this.#settings.used, (call) => this.#read(call));
    this.#indexes.set(route, index);
    // Only a script's hash can have been answered with NOSCRIPT.
    const ways = command.startsWith("EVALSHA") ? [false, true] : [false];
    const searches = ways.map((isNoScript) => {
      const fits = (call: ByteCall): boolean =>
        this.#keyOf(head, this.#filled(call, question), isNoScript) === this.#read(call).key;
      return [this.#keyOf(head, question, isNoScript), fits] as const;
    });
    const [call] = searches.flatMap((search) => index.firstUnused(...search) ?? []).sort((a, b) => a.seq - b.seq);
    if (call) {
      const lacksScript =
        ways.length > 1 &&
        SENDS_SCRIPT.test(factsOf(call.request).command) &&
        !this.#sentScripts.has(script.toLowerCase());
      return lacksScript ? { kind: "unknown" } : { kind: "found", call };
    }
    const answers = searches.reduce((sum, search) => sum + index.count(...search), 0);
    return answers > 0 ? { kind: "used-up", answers } : { kind: "unknown" };
  }

  /** The calls of the same command to the same server. */
  routeOf(head: ByteCallHead): CallQueue<ByteCall> | undefined {
    return this.#byRoute.get(routeOf(head));
  }

  /** Ties go to the earlier candidate. */
  nearest(head: ByteCallHead, question: Question, candidates: Iterable<ByteCall>): Nearest<ByteCall> | undefined {
    const viewOf = (call: ByteCall) => this.views.view(call.request, this.recorded(call));
    const call = nearestOf(this.views.view(head, question), this.allowance.take(candidates), viewOf)?.call;
    this.allowance.found(call);
    // What a pattern took out of the recording is no change, and mustn't be shown.
    return call && { call, changes: requestChanges(viewOf(call), this.views.view(head, this.#filled(call, question))) };
  }

  #read(call: ByteCall): { key: string; hasGaps: boolean } {
    const question = this.recorded(call);
    const isNoScript =
      factsOf(call.request).command.startsWith("EVALSHA") && errorCodeOf(replyOf(call, 256)) === "NOSCRIPT";
    const hasGaps = question.commands.some((words) => words.some((word) => word.search(GAP) >= 0));
    return { key: this.#keyOf(call.request, question, isNoScript), hasGaps };
  }

  /** ioredis sends a script whole the first time on each connection, and its hash after that. Both are one command. */
  #keyOf(head: ByteCallHead, question: Question, isNoScript: boolean): string {
    const commands = question.commands.map((words) => {
      const [name, [, script = "", ...rest]] = [commandName(words), words];
      return SENDS_SCRIPT.test(name) ? [byHash(name), this.#hashOf(script), ...rest] : words;
    });
    const view = { ...this.views.view(head, { ...question, commands }), method: String(isNoScript) };
    return this.#hashers.sha256.init().update(spellRequest(view)).digest();
  }

  #hashOf(script: string): string {
    return this.#hashers.sha1
      .init()
      .update(encodeLatin1(this.views.blanker.text(script)))
      .digest();
  }

  /** The live question, with a pattern's placeholder wherever the recorded call has one. */
  #filled(call: ByteCall, live: Question): Question {
    const recorded = this.recorded(call).commands;
    const fill = (word: string, model = ""): string =>
      model.search(GAP) < 0
        ? word
        : this.#settings.codecs.latin1(fillPlaceholders(encodeLatin1(model), encodeLatin1(word)));
    return {
      ...live,
      commands: live.commands.map((words, at) => words.map((word, index) => fill(word, recorded[at]?.[index]))),
    };
  }
}

function routeOf(head: ByteCallHead): string {
  const { command } = factsOf(head);
  return `${head.endpoint} ${SENDS_SCRIPT.test(command) ? byHash(command) : command}`;
}

function byHash(command: string): string {
  return command.replace("EVAL", "EVALSHA");
}
