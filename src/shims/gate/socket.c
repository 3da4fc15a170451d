// The socket that a caller has passed to a system call.
#include "gate.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

// The same on every architecture. Older C libraries don't name them.
enum { PIDFD_OPEN = 434, PIDFD_GETFD = 438 };
// A state of TCP. The header that names it lacks the newer fields of `tcp_info`.
enum { STATE_CLOSED = 7 };

static int descriptor_of(const struct call *call) { return (int)call->args[0]; }

struct callers_socket socket_of(const struct call *call) {
  char path[64], protocol[32] = {0};
  snprintf(path, sizeof path, "/proc/%d/fd/%d", call->thread, descriptor_of(call));
  struct callers_socket socket = {SOCKET_OTHER, process_inode(call->thread, descriptor_of(call))};
  if (socket.inode == 0 || getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1) < 0) {
    socket.kind = SOCKET_UNKNOWN;
  } else if (strncmp(protocol, "TCP", 3) == 0 || strncmp(protocol, "MPTCP", 5) == 0) socket.kind = SOCKET_TCP;
  else if (strcmp(protocol, "UDP") == 0 || strcmp(protocol, "UDPv6") == 0) socket.kind = SOCKET_UDP;
  else if (strcmp(protocol, "UNIX-STREAM") == 0) socket.kind = SOCKET_UNIX_STREAM;
  return socket;
}

static long flags_of(const struct call *call) {
  char name[32], line[256];
  snprintf(name, sizeof name, "fdinfo/%d", descriptor_of(call));
  return process_find_line(call->thread, name, "flags:", line) ? strtol(line + strlen("flags:"), NULL, 8) : 0;
}

bool socket_blocks(const struct call *call) { return !(flags_of(call) & O_NONBLOCK); }

static int share(const struct call *call, ino_t inode) {
  int process = (int)syscall(PIDFD_OPEN, process_of(call->thread), 0);
  if (process < 0) return -1;
  int shared = (int)syscall(PIDFD_GETFD, process, descriptor_of(call), 0);
  close(process);
  // A thread can have descriptors apart from its process's.
  if (shared < 0 || process_inode(getpid(), shared) == inode) return shared;
  close(shared);
  return -1;
}

// The options that the caller had set are lost. Most clients ask for TCP_NODELAY, and stall without it.
static int replace(const struct call *call, struct callers_socket *old, sa_family_t family) {
  long flags = flags_of(call);
  int type = (old->kind == SOCKET_UDP ? SOCK_DGRAM : SOCK_STREAM) | ((flags & O_NONBLOCK) ? SOCK_NONBLOCK : 0);
  int made = socket(family, type, 0);
  if (made < 0) return -1;
  if (old->kind == SOCKET_TCP) setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (call_give_descriptor(call, made, descriptor_of(call), flags & O_CLOEXEC) < 0) {
    close(made);
    return -1;
  }
  old->inode = process_inode(getpid(), made);
  return made;
}

// Sharing keeps the socket's options and its place in epoll, but Docker's default profile forbids it.
int socket_borrow(const struct call *call, struct callers_socket *socket, sa_family_t family) {
  int shared = share(call, socket->inode);
  return shared >= 0 ? shared : replace(call, socket, family);
}

uint16_t socket_port(const struct call *call, const struct callers_socket *socket) {
  static const char *const TABLES[2][2] = {{"net/tcp", "net/tcp6"}, {"net/udp", "net/udp6"}};
  char inode[32], line[256];
  // The column before the inode counts unanswered probes, of which a loopback connection has none.
  snprintf(inode, sizeof inode, " 0 %llu ", (unsigned long long)socket->inode);
  for (int version = 0; version < 2; version++) {
    unsigned port = 0;
    if (!process_find_line(call->thread, TABLES[socket->kind == SOCKET_UDP][version], inode, line)) continue;
    if (sscanf(line, " %*d: %*[0-9A-F]:%x", &port) == 1) return (uint16_t)port;
  }
  return 0;
}

// False where the socket can't be shared.
static bool read_tcp_info(const struct call *call, ino_t inode, struct tcp_info *into) {
  int shared = share(call, inode);
  if (shared < 0) return false;
  *into = (struct tcp_info){.tcpi_state = STATE_CLOSED};
  getsockopt(shared, IPPROTO_TCP, TCP_INFO, into, &(socklen_t){sizeof *into});
  close(shared);
  return true;
}

// Asking the socket itself is far quicker than reading the kernel's table.
bool socket_has_connection(const struct call *call, const struct callers_socket *socket) {
  struct tcp_info about;
  return read_tcp_info(call, socket->inode, &about) ? about.tcpi_state != STATE_CLOSED : socket_port(call, socket) != 0;
}

bool socket_seems_connected(const struct call *call, const struct callers_socket *socket) {
  struct tcp_info about;
  return read_tcp_info(call, socket->inode, &about) && about.tcpi_state != STATE_CLOSED;
}

unsigned socket_packets_sent(pid_t thread, int descriptor, ino_t inode) {
  struct tcp_info about;
  const struct call call = {.thread = thread, .args = {(uint64_t)descriptor}};
  return read_tcp_info(&call, inode, &about) ? about.tcpi_data_segs_out : 0;
}

int socket_start_connecting(int borrowed, const struct address *to) {
  // The flag is shared with the caller, who is waiting for our answer and so can't notice.
  int flags = fcntl(borrowed, F_GETFL);
  fcntl(borrowed, F_SETFL, flags | O_NONBLOCK);
  // With Fast Open, connecting would be put off until the first write.
  setsockopt(borrowed, IPPROTO_TCP, TCP_FASTOPEN_CONNECT, &(int){0}, sizeof(int));
  int error = connect(borrowed, &to->any, to->size) == 0 || errno == EINPROGRESS ? 0 : errno;
  fcntl(borrowed, F_SETFL, flags);
  return error;
}
