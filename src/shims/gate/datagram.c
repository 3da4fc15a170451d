// UDP, and whatever else is sent to an address with no connection. While recording, only name lookups are touched.
#include "gate.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_MESSAGES = 1024 };

// As the kernel lays it out. musl's own has narrower fields.
struct message {
  uint64_t name;
  uint32_t name_size;
  uint64_t pieces, piece_count, control, control_size;
  uint32_t flags;
};

struct batched_message {
  struct message message;
  uint32_t sent;
};

static bool is_of_interest(const struct address *to) { return !settings.recording || address_port(to) == DNS_PORT; }

// Programs connect a UDP socket only to learn their own address, so the sink is at the address that they would get.
static int connect_to_sink(const struct call *call, struct callers_socket *socket, const struct address *to,
                           const struct subject *subject) {
  struct address host, sink;
  int error = address_route(to, &host);
  // Lookups are answered from the file, so they need no route to the name server.
  if (error != 0 && address_port(to) != DNS_PORT) return error;
  if (error != 0) host = address_loopback_like(to);
  int borrowed = sink_at(&host, &sink) < 0 ? -1 : socket_borrow(call, socket, to->any.sa_family);
  if (borrowed < 0) return ENOBUFS;
  sink = address_for_family(&sink, to->any.sa_family);
  error = socket_start_connecting(borrowed, &sink);
  struct address own = address_of_socket(borrowed);
  close(borrowed);
  if (error != 0) return error;
  sink_expect(address_port(&own), subject, to);
  peers_remember(socket, to);
  return 0;
}

void datagram_connect(const struct call *call, struct callers_socket *socket, const struct address *to) {
  peers_forget(socket->inode);
  struct subject subject;
  enum verdict verdict = PASS;
  if (is_of_interest(to)) {
    recorder_describe(call, to, &subject);
    verdict = recorder_decide("datagram", &subject, "").verdict;
  }
  int error = verdict == PASS || verdict == NO_ANSWER ? 0 : connect_to_sink(call, socket, to, &subject);
  if (verdict == PASS) call_continue(call);
  else if (verdict == NO_ANSWER) answer_without_recorder(call);
  else if (error != 0) call_fail(call, error);
  else call_return(call, 0);
}

static size_t message_count(const struct call *call) {
  uint32_t count = (uint32_t)call->args[2];
  return call->number != SYS_sendmmsg ? 1 : count < MOST_MESSAGES ? count : MOST_MESSAGES;
}

static bool read_message(const struct call *call, size_t index, struct message *into) {
  if (call->number != SYS_sendto) {
    return call_read(call, call->args[1] + index * sizeof(struct batched_message), into, sizeof *into);
  }
  *into = (struct message){.name = call->args[4], .name_size = (uint32_t)call->args[5]};
  return true;
}

enum destination { NONE, NAMED, UNREADABLE };

static enum destination destination_of(const struct call *call, size_t index, struct address *to) {
  struct message message;
  bool is_read = read_message(call, index, &message);
  if (is_read && (message.name == 0 || message.name_size == 0)) return NONE;
  // The kernel turns a bad pointer down by itself.
  if (!is_read || !call_read_address(call, message.name, message.name_size, to)) return errno == EFAULT ? NONE : UNREADABLE;
  // It does the same with an address that is too short to hold its family.
  if (to->size < sizeof to->any.sa_family) return NONE;
  if (to->any.sa_family == AF_UNSPEC && to->size >= sizeof to->v4) to->any.sa_family = AF_INET;
  return to->any.sa_family == AF_NETLINK || to->any.sa_family == AF_ALG ? NONE : NAMED;
}

static bool opens_connection(const struct call *call) {
  return call->args[call->number == SYS_sendmsg ? 2 : 3] & MSG_FASTOPEN;
}

bool datagram_may_leave(const struct call *call) {
  for (size_t index = 0; index < message_count(call); index++) {
    struct address to;
    enum destination destination = destination_of(call, index, &to);
    if (destination == NAMED && (is_of_interest(&to) || opens_connection(call))) return true;
    if (destination == UNREADABLE && (!settings.recording || opens_connection(call))) return true;
  }
  return false;
}

// Copies as much of a message as there is room for, and returns its whole size.
static size_t read_payload(const struct call *call, size_t index, uint8_t *into, size_t room) {
  struct message message = {0};
  read_message(call, index, &message);
  size_t size = 0, count = call->number == SYS_sendto ? 1 : message.piece_count;
  for (size_t at = 0; at < count && at < MOST_MESSAGES; at++) {
    uint64_t piece[2] = {call->args[1], call->args[2]};
    if (call->number != SYS_sendto && !call_read(call, message.pieces + at * sizeof piece, piece, sizeof piece)) break;
    if (size < room) call_read(call, piece[0], into + size, piece[1] < room - size ? piece[1] : room - size);
    size += piece[1];
  }
  return size;
}

// A socket gets its port when it first sends, which this one never really does.
static uint16_t port_for_answers(const struct call *call, struct callers_socket *socket, sa_family_t family) {
  uint16_t port = socket_port(call, socket);
  int borrowed = port == 0 ? socket_borrow(call, socket, family) : -1;
  if (borrowed < 0) return port;
  struct address any = {.any.sa_family = family, .size = sizeof any.v6};
  if (bind(borrowed, &any.any, any.size) == 0) any = address_of_socket(borrowed);
  close(borrowed);
  return address_port(&any);
}

static void take_lookup(const struct call *call, struct callers_socket *socket, struct lookup *lookup) {
  struct address sink;
  lookup->asker = address_loopback_like(&lookup->server);
  lookup->sink = sink_at(&lookup->asker, &sink);
  address_set_port(&lookup->asker, port_for_answers(call, socket, lookup->server.any.sa_family));
  peers_remember(socket, &lookup->server);
  run_apart(sink_answer_lookup, lookup, sizeof *lookup);
}

// Acts as if every message had been sent.
static void take_messages(const struct call *call, struct callers_socket *socket) {
  size_t size = 0;
  for (size_t index = 0; index < message_count(call); index++) {
    struct lookup lookup = {0};
    size = read_payload(call, index, lookup.query, sizeof lookup.query);
    lookup.size = size < sizeof lookup.query ? size : sizeof lookup.query;
    if (destination_of(call, index, &lookup.server) == NAMED && address_port(&lookup.server) == DNS_PORT) {
      recorder_describe(call, &lookup.server, &lookup.subject);
      take_lookup(call, socket, &lookup);
    }
    if (call->number == SYS_sendmmsg) {
      uint64_t at = call->args[1] + index * sizeof(struct batched_message) + offsetof(struct batched_message, sent);
      call_write(call, at, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    }
  }
  call_return(call, (int64_t)(call->number == SYS_sendmmsg ? message_count(call) : size));
}

// A batch goes out only if each of its messages may.
static struct answer judge(const struct call *call, const struct callers_socket *socket) {
  struct answer answer = {PASS, 0};
  for (size_t index = 0; index < message_count(call) && answer.verdict == PASS; index++) {
    struct address to;
    enum destination destination = destination_of(call, index, &to);
    if (destination == NONE) continue;
    bool is_apart = destination == NAMED && address_is_ip(&to) && process_has_own_network(call->thread);
    if (is_apart && (address_is_loopback(&to) || !process_has_way_out(call->thread))) continue;
    struct subject subject;
    recorder_describe(call, destination == NAMED ? &to : NULL, &subject);
    if (destination == UNREADABLE && call->number != SYS_sendto && !opens_connection(call)) {
      // Most such messages go over a connection, which has been judged already.
      recorder_decide("unreadable", &subject, "");
    } else if (destination == UNREADABLE || is_apart || socket->kind != SOCKET_UDP) {
      answer = recorder_decide("opaque", &subject, "");
    } else {
      answer = recorder_decide("datagram", &subject, address_port(&to) == DNS_PORT ? "" : "&sent");
    }
  }
  return answer;
}

void datagram_send(const struct call *call) {
  struct callers_socket socket = socket_of(call);
  // A stream goes to its peer whatever address it is given.
  bool is_stream = socket.kind == SOCKET_TCP || socket.kind == SOCKET_UNIX_STREAM;
  struct answer answer = is_stream && !opens_connection(call) ? (struct answer){PASS, 0} : judge(call, &socket);
  if (answer.verdict == PASS) call_continue(call);
  else if (answer.verdict == TAKEN) take_messages(call, &socket);
  else if (answer.verdict == REFUSED) call_fail(call, answer.error);
  else answer_without_recorder(call);
}
