// Joins two connections, half-closes and resets included. Each direction has a thread.
#include "gate.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 64 * 1024, STACK_BYTES = 256 * 1024, MOST_DESCRIPTORS = 253, TLS_HANDSHAKE = 22 };

struct direction {
  int from, to;
  bool with_descriptors;
  // Shared by both directions.
  atomic_bool *broken;
  // The program's socket, for as long as all that it has sent may lead up to TLS. Otherwise 0.
  ino_t opening;
};

atomic_int unfinished_uploads;

// PostgreSQL's SSLRequest and GSSENCRequest, which differ in the byte that follows.
static const char ENCRYPTION_REQUEST[] = {0, 0, 0, 8, 0x04, (char)0xd2, 0x16};

static bool leads_up_to_tls(const char *bytes, size_t size) {
  if (size == sizeof ENCRYPTION_REQUEST + 1) return memcmp(bytes, ENCRYPTION_REQUEST, sizeof ENCRYPTION_REQUEST) == 0;
  return bytes[0] == TLS_HANDSHAKE || (size > strlen("CONNECT ") && memcmp(bytes, "CONNECT ", strlen("CONNECT ")) == 0);
}

static void close_descriptors_in(const struct msghdr *message) {
  // The kernel puts all of a message's descriptors in one entry, and we have asked for nothing else.
  const struct cmsghdr *entry = CMSG_FIRSTHDR(message);
  if (!entry || entry->cmsg_type != SCM_RIGHTS) return;
  for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= entry->cmsg_len; at += sizeof(int)) {
    int descriptor;
    memcpy(&descriptor, CMSG_DATA(entry) + at, sizeof descriptor);
    close(descriptor);
  }
}

// Returns how many bytes were passed on: 0 at the end, and -1 if either connection broke.
static ssize_t pass_on(struct direction *direction) {
  char bytes[BUFFER_BYTES];
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_DESCRIPTORS * sizeof(int))];
  struct iovec piece = {bytes, sizeof bytes};
  struct msghdr message = {.msg_iov = &piece, .msg_iovlen = 1};
  if (direction->with_descriptors) {
    message.msg_control = control;
    message.msg_controllen = sizeof control;
  }
  ssize_t size = recvmsg(direction->from, &message, 0);
  if (size <= 0) return size;
  if (direction->opening != 0 && !leads_up_to_tls(bytes, (size_t)size)) {
    peers_note_use(direction->opening);
    direction->opening = 0;
  }
  piece.iov_len = (size_t)size;
  ssize_t sent = sendmsg(direction->to, &message, MSG_NOSIGNAL);
  close_descriptors_in(&message);
  return sent >= 0 && send_all(direction->to, bytes + sent, (size_t)(size - sent)) ? size : -1;
}

static void *copy(void *given) {
  struct direction *direction = given;
  ssize_t passed;
  while ((passed = pass_on(direction)) > 0) continue;
  if (passed < 0) *direction->broken = true;
  // Shutting the reading side wakes the other direction, and tells the peer nothing before the reset does.
  shutdown(direction->to, *direction->broken ? SHUT_RD : SHUT_WR);
  return NULL;
}

void relay(int program, int server, ino_t inode, bool with_descriptors) {
  const int ends[] = {program, server};
  for (int index = 0; index < 2; index++) {
    fcntl(ends[index], F_SETFL, 0);
    setsockopt(ends[index], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  }
  atomic_bool broken = false;
  struct direction forth = {program, server, with_descriptors, &broken, inode};
  struct direction back = {server, program, with_descriptors, &broken, 0};
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  if (pthread_create(&thread, &attributes, copy, &back) == 0) {
    unfinished_uploads++;
    copy(&forth);
    unfinished_uploads--;
    pthread_join(thread, NULL);
  } else {
    broken = true;
  }
  pthread_attr_destroy(&attributes);
  for (int index = 0; index < 2; index++) {
    if (broken) setsockopt(ends[index], SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(ends[index]);
  }
}
