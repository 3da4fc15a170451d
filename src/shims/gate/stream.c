// A TCP or Unix connection that didn't go to the proxy by itself.
#include "gate.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  // How long a call is held for its outcome. An outcome that comes in this time reaches the caller exactly.
  QUICK_OUTCOME_MS = 250,
  WATCH_INTERVAL_MS = 20,
  OPENING_BYTES = 512,
};

static bool has_input(int connection, int milliseconds) {
  return poll(&(struct pollfd){connection, POLLIN, 0}, 1, milliseconds) > 0;
}

// An event loop mustn't stand still while a distant server is dialled.
static int holding_time(const struct call *call, const struct address *to) {
  if (!address_is_ip(to)) return -1;
  struct address source;
  bool is_quick = !settings.recording || address_is_local(to) || address_route(to, &source) != 0;
  return is_quick || socket_blocks(call) ? QUICK_OUTCOME_MS : 0;
}

// The outcome is slow to come, so the caller goes on with a socket that is still connecting. Returns our end, or -1.
static int accept_later(const struct call *call, struct callers_socket *socket, const struct address *to, int tunnel) {
  pid_t process = process_of(call->thread);
  struct pending pending;
  if (!junction_hold(call, socket, to, &pending)) return -1;
  bool is_wanted = true;
  while (is_wanted && !has_input(tunnel, WATCH_INTERVAL_MS)) {
    is_wanted = process_inode(process, (int)call->args[0]) == socket->inode;
  }
  int accepted = is_wanted && recorder_answer(tunnel).verdict == TAKEN ? junction_complete(&pending) : -1;
  // If it isn't connected by now, the caller's next try is refused.
  close(pending.silent_listener);
  return accepted;
}

static void lead(const struct call *call, struct callers_socket *socket, const struct address *to, int tunnel) {
  int accepted = -1;
  if (has_input(tunnel, holding_time(call, to))) {
    struct answer outcome = recorder_answer(tunnel);
    if (outcome.verdict == TAKEN) accepted = junction_accept(call, socket, to);
    else call_fail(call, outcome.error);
  } else {
    accepted = accept_later(call, socket, to, tunnel);
  }
  if (accepted >= 0) relay(accepted, tunnel, socket->inode, false);
  else close(tunnel);
}

// A path may start from the caller's folder or from one of its descriptors, and not from ours.
static int connect_as_caller(const struct call *call, const struct address *to) {
  char written[sizeof to->local.sun_path + 1] = "";
  memcpy(written, to->local.sun_path, sizeof to->local.sun_path);
  int file = process_open_path(call->thread, written);
  if (file < 0) return -1;
  struct address path = {.any.sa_family = AF_UNIX, .size = sizeof path.local};
  snprintf(path.local.sun_path, sizeof path.local.sun_path, "/proc/self/fd/%d", file);
  int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (server >= 0 && connect(server, &path.any, path.size) != 0) {
    close(server);
    server = -1;
  }
  close(file);
  return server;
}

// Waits for either side to speak, and says in a query what the program began with.
static void describe_opening(int program, int server, char query[static 2 * OPENING_BYTES + 32]) {
  struct pollfd sides[] = {{program, POLLIN, 0}, {server, POLLIN, 0}};
  poll(sides, 2, -1);
  uint8_t bytes[OPENING_BYTES];
  struct msghdr message = {.msg_iov = &(struct iovec){bytes, sizeof bytes}, .msg_iovlen = 1};
  ssize_t size = recvmsg(program, &message, MSG_PEEK | MSG_DONTWAIT);
  bool server_spoke = recv(server, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
  strcpy(query, size > 0 || server_spoke ? "&opening=" : "&unused");
  // With no room for descriptors, the kernel says that it cut something off.
  if (size > 0 && !(message.msg_flags & MSG_CTRUNC)) hex_encode(bytes, (size_t)size, query + strlen(query));
}

// Descriptors can be sent over a Unix socket, and the proxy can't pass them on. So it gets the connection only once
// the program's first bytes have shown that it holds calls. Returns false if the server can't be reached.
static bool look_first(const struct call *call, struct callers_socket *socket, const struct address *to) {
  int server = connect_as_caller(call, to);
  if (server < 0) return false;
  // The caller may be gone by the time that we ask again, and its name and folder with it.
  struct subject subject;
  recorder_describe(call, to, &subject);
  int program = junction_accept(call, socket, to);
  if (program < 0) {
    close(server);
    return true;
  }
  char query[2 * OPENING_BYTES + 32];
  describe_opening(program, server, query);
  int tunnel = recorder_ask("stream", &subject, query);
  if (recorder_answer(tunnel).verdict == LEADING && recorder_answer(tunnel).verdict == TAKEN) {
    close(server);
    relay(program, tunnel, 0, false);
    return true;
  }
  if (tunnel >= 0) close(tunnel);
  relay(program, server, 0, true);
  return true;
}

static void ask_and_follow(const struct call *call, struct callers_socket *socket, const struct address *to,
                           const char *more) {
  struct subject subject;
  recorder_describe(call, to, &subject);
  int tunnel = recorder_ask("stream", &subject, more);
  struct answer answer = recorder_answer(tunnel);
  if (answer.verdict == LEADING) {
    lead(call, socket, to, tunnel);
    return;
  }
  if (tunnel >= 0) close(tunnel);
  if (answer.verdict == PASS) call_continue(call);
  else if (answer.verdict == REFUSED) call_fail(call, answer.error);
  else if (answer.verdict != LOOK_FIRST) answer_without_recorder(call);
  // The proxy fails in the same way, and keeps that.
  else if (!look_first(call, socket, to)) ask_and_follow(call, socket, to, "");
}

// A server may judge its clients by their user, and a path means something else under other mounts.
static bool can_stand_for(const struct call *call, const struct address *to) {
  return to->local.sun_path[0] != 0 && process_has_our_identity(call->thread) &&
         process_shares_files(call->thread) && process_shares_namespace(call->thread, "net");
}

// Many clients call connect again to learn how the first call ended. The kernel may answer that only while the socket
// is connecting or connected, since it would otherwise make a new connection to the real server.
static void answer_repeat(const struct call *call, const struct callers_socket *socket) {
  if (socket->kind != SOCKET_TCP) {
    call_fail(call, EISCONN);
  } else if (socket_has_connection(call, socket)) {
    call_continue(call);
  } else {
    peers_forget(socket->inode);
    call_fail(call, ECONNREFUSED);
  }
}

// The inode is the name under which trust.c reports on the client.
static void ask_about_tcp(const struct call *call, struct callers_socket *socket, const struct address *to) {
  char more[64];
  snprintf(more, sizeof more, "&socket=%llu%s", (unsigned long long)socket->inode,
           trust_is_out_of_reach(call->thread) ? "&distrusts" : "");
  ask_and_follow(call, socket, to, more);
}

void stream_connect(const struct call *call, struct callers_socket *socket, const struct address *to) {
  if (peers_knows(socket->inode)) answer_repeat(call, socket);
  else if (socket->kind == SOCKET_TCP && socket_seems_connected(call, socket)) call_continue(call);
  else if (socket->kind == SOCKET_TCP) ask_about_tcp(call, socket, to);
  else if (!can_stand_for(call, to)) pass_or_refuse(call, to);
  else ask_and_follow(call, socket, to, settings.recording ? "&can-look" : "");
}
