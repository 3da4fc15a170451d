// Takes system calls from the kernel. What can be answered at once is answered here. Whatever may wait gets a thread,
// so that one slow connection holds up no other process.
#include "gate.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 256 * 1024, FINISHING_MS = 1000, UPLOADING_MS = 30000 };

// From Linux 6.6: wakes us on the caller's own core, which saves most of the time that a call takes.
#define SET_NOTIFICATION_FLAGS _IOW('!', 4, uint64_t)
enum { SYNCHRONOUS_WAKE_UP = 1 };

struct task {
  void (*run)(const void *argument);
  max_align_t argument[];
};

static atomic_int running_tasks;

static void *run_task(void *given) {
  struct task *task = given;
  task->run(task->argument);
  free(task);
  running_tasks--;
  return NULL;
}

bool run_apart(void (*run)(const void *argument), const void *argument, size_t size) {
  struct task *task = malloc(sizeof *task + size);
  if (!task) return false;
  task->run = run;
  memcpy(task->argument, argument, size);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  running_tasks++;
  bool started = pthread_create(&thread, &attributes, run_task, task) == 0;
  pthread_attr_destroy(&attributes);
  if (started) return true;
  running_tasks--;
  free(task);
  return false;
}

bool has_tasks(void) { return running_tasks > 0; }

void let_tasks_finish(void) {
  for (int waited = 0; has_tasks() && waited < (unfinished_uploads > 0 ? UPLOADING_MS : FINISHING_MS); waited++) {
    poll(NULL, 0, 1);
  }
}

void answer_without_recorder(const struct call *call) {
  // While the session lasts, this means that we or the recorder have run out of descriptors.
  if (settings.recording && session_over) call_continue(call);
  else call_fail(call, session_over ? ENETUNREACH : ENOBUFS);
}

void pass_or_refuse(const struct call *call, const struct address *to) {
  struct subject subject;
  recorder_describe(call, to, &subject);
  struct answer answer = recorder_decide("opaque", &subject, "");
  // The recorder refuses a Unix socket that it can't find, but a caller in a sandbox may see more.
  if (answer.verdict == PASS || (answer.verdict == REFUSED && settings.recording)) call_continue(call);
  else if (answer.verdict == REFUSED) call_fail(call, answer.error);
  else answer_without_recorder(call);
}

static bool is_proxy(const struct address *to) {
  struct address proxy = recorder_address();
  return address_equal(to, &proxy);
}

static bool is_abstract(const struct address *to) { return to->any.sa_family == AF_UNIX && to->local.sun_path[0] == 0; }

// These talk to the kernel, or undo a connection.
static bool stays_here(const struct address *to) {
  sa_family_t family = to->any.sa_family;
  return to->size < sizeof family || family == AF_UNSPEC || family == AF_NETLINK || family == AF_ALG;
}

static void serve_connect(const void *argument) {
  const struct call *call = argument;
  struct address to;
  if (!call_read_address(call, call->args[1], call->args[2], &to)) {
    if (errno == EFAULT) call_fail(call, EFAULT);
    else pass_or_refuse(call, NULL);
    return;
  }
  struct callers_socket socket = socket_of(call);
  bool is_ip = address_is_ip(&to);
  if (is_ip && process_has_own_network(call->thread)) {
    // A sandbox's loopback is its own, and a socket of ours would be a way out of it.
    if (address_is_loopback(&to) || !process_has_way_out(call->thread)) call_continue(call);
    else pass_or_refuse(call, &to);
  } else if (is_abstract(&to) && process_has_own_network(call->thread)) {
    // Such names belong to the sandbox's network too.
    call_continue(call);
  } else if (is_proxy(&to) && socket.kind == SOCKET_TCP && settings.recording) {
    int client = junction_accept(call, &socket, &to);
    if (client >= 0) late_proxy_serve(client);
  } else if (is_ip && socket.kind == SOCKET_UDP) {
    datagram_connect(call, &socket, &to);
  } else if (is_ip ? socket.kind == SOCKET_TCP : to.any.sa_family == AF_UNIX && socket.kind == SOCKET_UNIX_STREAM) {
    stream_connect(call, &socket, &to);
  } else {
    pass_or_refuse(call, &to);
  }
}

static void serve_send(const void *argument) { datagram_send(argument); }

// With no thread to be had, the recorder can't be told. Letting the call through would lose it without a word.
static void serve_apart(void (*serve)(const void *), const struct call *call) {
  if (!run_apart(serve, call, sizeof *call)) call_fail(call, ENOBUFS);
}

static void on_connect(const struct call *call) {
  struct address to;
  bool is_read = call_read_address(call, call->args[1], call->args[2], &to);
  if (is_read && address_is_ip(&to)) trust_note_connection(call, is_proxy(&to));
  if (is_read && to.any.sa_family == AF_UNSPEC) peers_forget(process_inode(call->thread, (int)call->args[0]));
  if (is_read && (stays_here(&to) || (is_proxy(&to) && !session_over))) call_continue(call);
  else serve_apart(serve_connect, call);
}

static void dispatch(const struct call *call) {
  switch (call->number) {
  case SYS_connect:
    on_connect(call);
    break;
  case SYS_sendto:
  case SYS_sendmsg:
  case SYS_sendmmsg:
    if (datagram_may_leave(call)) serve_apart(serve_send, call);
    else call_continue(call);
    break;
  case SYS_execve:
  case SYS_execveat:
    serve_apart(command_report, call);
    break;
  case SYS_getpeername:
  case SYS_recvfrom:
  case SYS_recvmsg:
    peers_show_true_address(call);
    break;
  default:
    trust_open(call);
  }
}

void *dispatch_calls(void *unused) {
  ioctl(notifications, (int)SET_NOTIFICATION_FLAGS, SYNCHRONOUS_WAKE_UP);
  for (;;) {
    struct seccomp_notif asked = {0};
    if (ioctl(notifications, (int)SECCOMP_IOCTL_NOTIF_RECV, &asked) != 0) {
      // Either that caller has just been killed, or no process is left to call.
      struct pollfd waiting = {notifications, POLLIN, 0};
      if (poll(&waiting, 1, 0) > 0 && waiting.revents & (POLLHUP | POLLNVAL)) return unused;
      continue;
    }
    struct call call = {.id = asked.id, .thread = (pid_t)asked.pid, .number = asked.data.nr};
    memcpy(call.args, asked.data.args, sizeof call.args);
    dispatch(&call);
  }
}
