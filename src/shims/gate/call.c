#include "gate.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

enum { SMALLEST_PAGE = 4096 };

int notifications = -1;

bool call_read(const struct call *call, uint64_t from, void *into, size_t size) {
  struct iovec ours = {into, size}, theirs = {(void *)(uintptr_t)from, size};
  ssize_t done = process_vm_readv(call->thread, &ours, 1, &theirs, 1, 0);
  if (done < 0 && errno == EPERM && process_borrow_user(call->thread)) {
    done = process_vm_readv(call->thread, &ours, 1, &theirs, 1, 0);
  }
  // A read that stops short has met memory that isn't mapped.
  if (done >= 0) errno = EFAULT;
  return done == (ssize_t)size;
}

// Page by page, since the text may end just before memory that isn't mapped.
bool call_read_text(const struct call *call, uint64_t from, char *into, size_t room) {
  for (size_t done = 0; done < room;) {
    size_t size = SMALLEST_PAGE - (from + done) % SMALLEST_PAGE;
    if (size > room - done) size = room - done;
    if (!call_read(call, from + done, into + done, size)) return false;
    if (memchr(into + done, 0, size)) return true;
    done += size;
  }
  return false;
}

bool call_read_address(const struct call *call, uint64_t from, uint64_t size, struct address *into) {
  memset(into, 0, sizeof *into);
  // The size is an int, and the upper half of its register may hold anything.
  into->size = (uint32_t)size < sizeof into->local ? (uint32_t)size : sizeof into->local;
  return call_read(call, from, &into->local, into->size);
}

bool call_write(const struct call *call, uint64_t to, const void *from, size_t size) {
  // If the caller has been killed, its id may be another process's by now.
  if (ioctl(notifications, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) != 0) return false;
  struct iovec ours = {(void *)from, size}, theirs = {(void *)(uintptr_t)to, size};
  return process_vm_writev(call->thread, &ours, 1, &theirs, 1, 0) == (ssize_t)size;
}

// It fails only if the caller is gone.
static void respond(struct seccomp_notif_resp response) { ioctl(notifications, SECCOMP_IOCTL_NOTIF_SEND, &response); }

void call_continue(const struct call *call) {
  respond((struct seccomp_notif_resp){.id = call->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

void call_return(const struct call *call, int64_t value) {
  respond((struct seccomp_notif_resp){.id = call->id, .val = value});
}

void call_fail(const struct call *call, int error) {
  respond((struct seccomp_notif_resp){.id = call->id, .error = -error});
}

int call_give_descriptor(const struct call *call, int descriptor, int at, bool closes_on_exec) {
  struct seccomp_notif_addfd request = {
      .id = call->id,
      .flags = at < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD,
      .srcfd = (uint32_t)descriptor,
      .newfd = at < 0 ? 0 : (uint32_t)at,
      .newfd_flags = closes_on_exec ? O_CLOEXEC : 0,
  };
  return ioctl(notifications, SECCOMP_IOCTL_NOTIF_ADDFD, &request);
}
