// Keeps a program from seeing that its socket was led elsewhere. Resolvers drop an answer that comes from an address
// which they didn't ask, and URL guards refuse a peer on the loopback.
#include "gate.h"

#include <pthread.h>
#include <sys/syscall.h>

// Nothing tells us that a socket has been closed. Inodes count up, so a slot is taken over only by a far later socket.
enum { SLOTS = 16384 };

struct peer {
  struct callers_socket socket;
  struct address meant;
  bool is_in_use;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct peer peers[SLOTS];
static atomic_bool has_streams, has_datagrams;

void peers_remember(const struct callers_socket *socket, const struct address *meant) {
  pthread_mutex_lock(&lock);
  peers[socket->inode % SLOTS] = (struct peer){*socket, *meant, false};
  pthread_mutex_unlock(&lock);
  if (socket->kind == SOCKET_UDP) has_datagrams = true;
  else has_streams = true;
}

void peers_forget(ino_t inode) {
  pthread_mutex_lock(&lock);
  if (peers[inode % SLOTS].socket.inode == inode) peers[inode % SLOTS].socket.inode = 0;
  pthread_mutex_unlock(&lock);
}

void peers_note_use(ino_t inode) {
  pthread_mutex_lock(&lock);
  if (peers[inode % SLOTS].socket.inode == inode) peers[inode % SLOTS].is_in_use = true;
  pthread_mutex_unlock(&lock);
}

static bool find(ino_t inode, struct peer *into) {
  pthread_mutex_lock(&lock);
  *into = peers[inode % SLOTS];
  pthread_mutex_unlock(&lock);
  return inode != 0 && into->socket.inode == inode;
}

bool peers_knows(ino_t inode) { return find(inode, &(struct peer){0}); }

bool peers_may_shake_hands(ino_t inode) {
  struct peer peer;
  return find(inode, &peer) && peer.socket.kind == SOCKET_TCP && !peer.is_in_use;
}

// We fill in the address, and tell the kernel that there is no room for one. It then leaves ours in place, but still
// reports the size and any error as it would have.
static void fill_in(const struct call *call, uint64_t address_at, uint64_t size_at, const struct address *meant) {
  socklen_t room = 0;
  if (address_at == 0 || !call_read(call, size_at, &room, sizeof room)) return;
  if (call_write(call, address_at, &meant->any, room < meant->size ? room : meant->size)) {
    call_write(call, size_at, &(socklen_t){0}, sizeof room);
  }
}

static void fill_in_for(const struct call *call, const struct peer *peer) {
  uint64_t name = 0;
  if (call->number == SYS_getpeername) {
    fill_in(call, call->args[1], call->args[2], &peer->meant);
  } else if (peer->socket.kind != SOCKET_UDP) {
    // Reading from a stream gives no address.
  } else if (call->number == SYS_recvfrom) {
    fill_in(call, call->args[4], call->args[5], &peer->meant);
  } else if (call_read(call, call->args[1] + offsetof(struct msghdr, msg_name), &name, sizeof name)) {
    fill_in(call, name, call->args[1] + offsetof(struct msghdr, msg_namelen), &peer->meant);
  }
}

void peers_show_true_address(const struct call *call) {
  struct peer peer;
  bool may_be_ours = has_datagrams || (has_streams && call->number == SYS_getpeername);
  if (may_be_ours && find(process_inode(call->thread, (int)call->args[0]), &peer) && address_is_ip(&peer.meant)) {
    fill_in_for(call, &peer);
  }
  call_continue(call);
}
