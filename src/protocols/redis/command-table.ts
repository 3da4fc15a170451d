// What is known of Redis's commands, by their names in capitals. A test holds the table to a real server's own.

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(",").map((name) => name.trim()));

/** Their second word is part of their name. */
const CONTAINERS = setOf(`ACL, CLIENT, CLUSTER, COMMAND, CONFIG, DEBUG, FUNCTION, HIMPORT, LATENCY, MEMORY, MODULE,
  OBJECT, PUBSUB, SCRIPT, SENTINEL, SLOWLOG, XGROUP, XINFO`);

/** Routine commands that set something for their connection, which a fork must set again. */
const ROUTINE_SETTINGS = `AUTH, HELLO, SELECT, RESET, READONLY, READWRITE, CLIENT SETNAME, CLIENT CAPA,
  CLIENT NO-EVICT, CLIENT NO-TOUCH`;

/** Clients send these for each connection, or on a timer. */
const ROUTINE = setOf(`${ROUTINE_SETTINGS}, PING, QUIT, ROLE, CLIENT ID, CLIENT SETINFO, CLIENT MAINT_NOTIFICATIONS,
  COMMAND, COMMAND DOCS, CLUSTER INFO, CLUSTER NODES, CLUSTER SHARDS, CLUSTER SLOTS, SENTINEL MASTERS,
  SENTINEL SENTINELS, SENTINEL GET-MASTER-ADDR-BY-NAME`);

const SUBSCRIPTIONS = "SUBSCRIBE, PSUBSCRIBE, SSUBSCRIBE, UNSUBSCRIBE, PUNSUBSCRIBE, SUNSUBSCRIBE";
const SETTINGS = setOf(
  `${ROUTINE_SETTINGS}, ${SUBSCRIPTIONS}, MONITOR, CLIENT REPLY, CLIENT TRACKING, HIMPORT PREPARE`,
);

/** They change nothing that outlasts their connection. Any command that isn't listed may. */
const READS = setOf(`
  GET, MGET, GETRANGE, SUBSTR, STRLEN, LCS, DIGEST, GETBIT, BITCOUNT, BITPOS, EXISTS, TYPE, TTL, PTTL, EXPIRETIME,
  PEXPIRETIME, KEYS, SCAN, RANDOMKEY, DBSIZE, DUMP, TOUCH, HGET, HMGET, HGETALL, HKEYS, HVALS, HLEN, HEXISTS, HSTRLEN,
  HSCAN, HRANDFIELD, HTTL, HPTTL, HEXPIRETIME, HPEXPIRETIME, LINDEX, LLEN, LPOS, LRANGE, SCARD, SISMEMBER, SMISMEMBER,
  SMEMBERS, SRANDMEMBER, SSCAN, SDIFF, SINTER, SINTERCARD, SUNION, ZCARD, ZCOUNT, ZLEXCOUNT, ZSCORE, ZMSCORE, ZRANK,
  ZREVRANK, ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX, ZREVRANGEBYLEX, ZRANDMEMBER, ZSCAN,
  ZDIFF, ZINTER, ZINTERCARD, ZUNION, PFCOUNT, GEODIST, GEOHASH, GEOPOS, GEOSEARCH, XLEN, XRANGE, XREVRANGE, XREAD,
  XPENDING, VSIM, VCARD, VDIM, VEMB, VGETATTR, VINFO, VISMEMBER, VLINKS, VRANDMEMBER, VRANGE, ARGET, ARMGET,
  ARGETRANGE, ARLEN, ARCOUNT, ARNEXT, ARLASTITEMS, ARSCAN, ARINFO, AROP, ARGREP, ECHO, INFO, TIME, LASTSAVE, LOLWUT,
  WAIT, WAITAOF, ASKING, MULTI, DISCARD, WATCH, UNWATCH, CONFIG GET, SCRIPT EXISTS, FUNCTION LIST, FUNCTION DUMP,
  CLIENT GETNAME, CLIENT INFO, CLIENT LIST, CLIENT CACHING, ACL CAT, ACL GENPASS, ACL GETUSER, ACL LIST, ACL USERS,
  ACL WHOAMI, SLOWLOG GET, SLOWLOG LEN, MODULE LIST, MEMORY USAGE, MEMORY STATS, CLUSTER KEYSLOT`);
const OTHER_READS =
  /_RO$|^(?:COMMAND|OBJECT|PUBSUB|XINFO) |\.(?:M?GET|M?EXISTS|M?(?:REV)?RANGE|INFO|TYPE|SEARCH|AGGREGATE|_LIST)$/;

/** Writes that are meant to be made again: each takes the next item from a queue, renews a lease or fills a cache. */
const MEANT_TO_REPEAT = /POP|^(?:B?LMOVE|XREADGROUP|XAUTOCLAIM|P?EXPIRE|SCRIPT LOAD)$/;

/** After one of these, a connection no longer carries questions and their answers. */
const LEAVES_CALLS = setOf("SYNC, PSYNC, REPLCONF, SCRIPT DEBUG");

const WITHOUT_KEY =
  /^(?:AUTH|HELLO|SELECT|PING|ECHO|INFO|SCAN|MIGRATE|FLUSH\w+|WAIT\w*)$|^(?!XGROUP|XINFO|OBJECT|MEMORY USAGE)\w+ /;

/** Such as `SET` or `CLIENT SETNAME`. */
export function commandName([first = "", second]: readonly string[]): string {
  const hasTwoWords = second !== undefined && CONTAINERS.has(first.slice(0, 16).toUpperCase());
  const name = hasTwoWords ? `${first} ${second}` : first;
  return /^[\w.|:-]{1,64}(?: [\w-]{1,64})?$/.test(name) ? name.toUpperCase() : "UNKNOWN";
}

/** Where the arguments begin among a command's words. */
export function firstArgument(name: string): number {
  return name === "UNKNOWN" ? 0 : name.includes(" ") ? 2 : 1;
}

/** With no section, `INFO` is how clients ask whether the server is ready. */
export function isRoutineCommand(name: string, words: () => readonly string[]): boolean {
  return ROUTINE.has(name) || (name === "INFO" && words().length === 1);
}

export function isSetting(name: string): boolean {
  return SETTINGS.has(name);
}

export function mayWrite(name: string): boolean {
  return !(READS.has(name) || ROUTINE.has(name) || SETTINGS.has(name) || OTHER_READS.test(name));
}

/** Whether its reply lists names, each with its value after it. */
export function givesPairs(name: string): boolean {
  return /^(?:HGETALL|HSCAN|CONFIG GET|XRANGE|XREVRANGE|XREAD|XREADGROUP)$/.test(name);
}

/** Whether the server may hold the reply back until there is something to give. */
export function mayBlock(name: string, words: readonly string[]): boolean {
  if (name.startsWith("XREAD")) return words.some((word) => /^BLOCK$/i.test(word));
  return /^B(?:[LR]POP|RPOPLPUSH|LMOVE|[LZ]MPOP|ZPOPM(?:IN|AX))$/.test(name);
}

export function isMeantToRepeat(name: string): boolean {
  return MEANT_TO_REPEAT.test(name);
}

export function leavesCalls(name: string): boolean {
  return LEAVES_CALLS.has(name);
}

/** `P` is for patterns and `S` for a shard's channels. Each family has subscriptions of its own. */
export function subscriptionOf(name: string): { family: string; adds: boolean } | undefined {
  const [, family, un] = /^([PS]?)(UN)?SUBSCRIBE$/i.exec(name) ?? [];
  return family === undefined ? undefined : { family: family.toUpperCase(), adds: !un };
}

/** The first key or channel that a command names. */
export function firstKey(words: readonly string[]): string | undefined {
  const name = commandName(words);
  if (/^(?:EVAL|EVALSHA|FCALL)(?:_RO)?$/.test(name)) return words[2] === "0" ? undefined : words[3];
  if (/^XREAD/.test(name)) return words.find((_, index) => /^STREAMS$/i.test(words[index - 1] ?? ""));
  if (/^(?:BITOP|[LZ]MPOP|[SZ]INTERCARD|ZDIFF|ZINTER|ZUNION|MSETEX)$/.test(name)) return words[2];
  if (/^B[LZ]MPOP$/.test(name)) return words[3];
  return WITHOUT_KEY.test(name) ? undefined : words[firstArgument(name)];
}

/** The keys that a command names. Of a rarer command that has several, only the first. */
export function keysOf(words: readonly string[]): readonly string[] {
  const name = commandName(words);
  if (/^(?:MGET|DEL|UNLINK|EXISTS|TOUCH|PFCOUNT|PFMERGE|S(?:UNION|INTER|DIFF)(?:STORE)?)$/.test(name))
    return words.slice(1);
  if (/^MSET(?:NX)?$/.test(name)) return words.filter((_, index) => index % 2 === 1);
  if (/^(?:RENAME(?:NX)?|COPY|SMOVE|B?LMOVE|B?RPOPLPUSH|ZRANGESTORE)$/.test(name)) return words.slice(1, 3);
  if (/^B(?:[LR]POP|ZPOPM(?:IN|AX))$/.test(name)) return words.slice(1, -1);
  if (/^(?:EVAL|EVALSHA|FCALL)(?:_RO)?$/.test(name)) return words.slice(3, 3 + Number(words[2]));
  if (/^Z(?:UNION|INTER|DIFF)STORE$/.test(name)) return [...words.slice(1, 2), ...words.slice(3, 3 + Number(words[2]))];
  const first = firstKey(words);
  return first === undefined ? [] : [first];
}

/** Whether the word at `index` is the value of a field or key that the word before it names. */
export function isNamedValue(name: string, index: number, count: number): boolean {
  if (/^(?:SET|SETNX|GETSET)$/.test(name)) return index === 2;
  // Its pairs follow their count, and options may follow them.
  if (name === "MSETEX") return index >= 3 && index % 2 === 1;
  const first = /^(?:HM?SET|HSET[NE]X)$/.test(name) ? 3 : /^MSET(?:NX)?$/.test(name) ? 2 : name === "XADD" ? 4 : count;
  return index >= first && (count - index) % 2 === 1;
}
