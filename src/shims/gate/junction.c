// Connects a caller's socket to the gate in place of the server that it asked for.
#include "gate.h"

#include <errno.h>
#include <linux/filter.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000 };

struct listener {
  int socket;
  struct address address;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// For IPv4, IPv6 and Unix sockets. Each is made when it is first needed.
static struct listener listeners[3];

static int bound_socket(const struct address *at, bool shares_port) {
  int made = socket(at->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (made < 0) return -1;
  if (shares_port) setsockopt(made, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int));
  if (bind(made, &at->any, at->size) == 0) return made;
  int error = errno;
  close(made);
  errno = error;
  return -1;
}

static const struct listener *listener_for(const struct address *meant) {
  // Given only its family, a Unix socket gets an abstract name from the kernel.
  struct address at = {.any.sa_family = AF_UNIX, .size = sizeof(sa_family_t)};
  if (address_is_ip(meant)) at = address_loopback_like(meant);
  struct listener *listener = &listeners[at.any.sa_family == AF_INET ? 0 : at.any.sa_family == AF_INET6 ? 1 : 2];
  if (listener->address.size > 0) return listener;
  listener->socket = bound_socket(&at, false);
  if (listener->socket < 0 || listen(listener->socket, SOMAXCONN) != 0) return NULL;
  listener->address = address_of_socket(listener->socket);
  return listener;
}

// Anyone on this machine can connect to our listeners, and would then speak with the session's credential.
static bool are_joined(int accepted, int borrowed) {
  struct address own = address_of_socket(borrowed), peer = {.size = sizeof peer.local};
  if (address_is_ip(&own)) return getpeername(accepted, &peer.any, &peer.size) == 0 && address_equal(&own, &peer);
  struct ucred who = {0};
  return getsockopt(accepted, SOL_SOCKET, SO_PEERCRED, &who, &(socklen_t){sizeof who}) == 0 && who.pid == getpid();
}

// Programs learn this machine's address from their end of a connection, which would otherwise be on the loopback.
static void keep_own_address(int borrowed, const struct address *meant) {
  struct address own;
  if (!address_is_ip(meant) || address_is_loopback(meant) || address_route(meant, &own) != 0) return;
  // From a link-local address there is no way to the loopback.
  if (own.any.sa_family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&own.v6.sin6_addr)) return;
  own = address_for_family(&own, meant->any.sa_family);
  setsockopt(borrowed, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int));
  // It fails if the caller has chosen an address itself.
  if (bind(borrowed, &own.any, own.size) != 0) errno = 0;
}

// Returns our end, or a negated error number.
static int connect_and_accept(int borrowed, const struct address *meant) {
  const struct listener *listener = listener_for(meant);
  if (!listener) return -errno;
  struct address to = address_for_family(&listener->address, meant->any.sa_family);
  int error = socket_start_connecting(borrowed, &to);
  if (error != 0) return -error;
  while (poll(&(struct pollfd){listener->socket, POLLIN, 0}, 1, PATIENCE_MS) > 0) {
    int accepted = accept(listener->socket, NULL, NULL);
    if (accepted < 0 && errno != EAGAIN && errno != ECONNABORTED) return -errno;
    if (accepted >= 0 && are_joined(accepted, borrowed)) return accepted;
    if (accepted >= 0) close(accepted);
  }
  return -ETIMEDOUT;
}

// On a TCP socket that is already connecting, the kernel ignores the address and only waits for the outcome. So a
// blocking call can be left to the kernel, and signals and timeouts then work on it as ever.
static void answer_as_connecting(const struct call *call, const struct callers_socket *socket) {
  if (socket->kind != SOCKET_TCP) call_return(call, 0);
  else if (socket_blocks(call)) call_continue(call);
  else call_fail(call, EINPROGRESS);
}

int junction_accept(const struct call *call, struct callers_socket *socket, const struct address *meant) {
  int borrowed = socket_borrow(call, socket, meant->any.sa_family);
  if (borrowed < 0) {
    call_fail(call, ENOBUFS);
    return -1;
  }
  keep_own_address(borrowed, meant);
  pthread_mutex_lock(&lock);
  int accepted = connect_and_accept(borrowed, meant);
  pthread_mutex_unlock(&lock);
  close(borrowed);
  if (accepted < 0) {
    call_fail(call, -accepted);
    return -1;
  }
  peers_remember(socket, meant);
  answer_as_connecting(call, socket);
  return accepted;
}

// A listener that drops every packet, so that a connection to it is neither made nor refused.
static int silent_listener(const struct address *like) {
  struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
  struct sock_fprog program = {1, &drop};
  struct address at = address_loopback_like(like);
  // The port is shared only after it has been picked, since picking could otherwise give one that is shared already.
  int made = bound_socket(&at, false);
  if (made < 0) return -1;
  if (setsockopt(made, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int)) == 0 &&
      setsockopt(made, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) == 0 && listen(made, 1) == 0) {
    return made;
  }
  close(made);
  return -1;
}

bool junction_hold(const struct call *call, struct callers_socket *socket, const struct address *meant,
                   struct pending *pending) {
  pending->silent_listener = silent_listener(meant);
  int borrowed = pending->silent_listener < 0 ? -1 : socket_borrow(call, socket, meant->any.sa_family);
  int error = ENOBUFS;
  if (borrowed >= 0) {
    struct address silent = address_of_socket(pending->silent_listener);
    struct address to = address_for_family(&silent, meant->any.sa_family);
    keep_own_address(borrowed, meant);
    error = socket_start_connecting(borrowed, &to);
    struct address caller = address_of_socket(borrowed);
    pending->caller = address_unmapped(&caller);
    close(borrowed);
  }
  if (error == 0) {
    peers_remember(socket, meant);
    answer_as_connecting(call, socket);
    return true;
  }
  if (pending->silent_listener >= 0) close(pending->silent_listener);
  call_fail(call, error);
  return false;
}

// Accepting would have to wait a second for the caller to try again. Instead we connect to the caller from the
// listener's own port, and TCP joins two sockets that are connecting to each other (RFC 9293, section 3.5).
int junction_complete(const struct pending *pending) {
  struct address own = address_of_socket(pending->silent_listener);
  int made = bound_socket(&own, true);
  if (made < 0) return -1;
  struct pollfd connecting = {made, POLLOUT, 0};
  if (socket_start_connecting(made, &pending->caller) == 0 && poll(&connecting, 1, PATIENCE_MS) > 0 &&
      !(connecting.revents & POLLERR)) {
    return made;
  }
  close(made);
  return -1;
}
