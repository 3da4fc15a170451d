// Which system calls the kernel asks us about. Each costs the program some microseconds, so the filter lets through
// whatever it can judge from the arguments alone.
#include "gate.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Each architecture can also run 32-bit programs, whose system calls have other numbers.
#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
enum { SOCKET_32 = 359, SOCKETCALL_32 = 102, LARGE_FILE_FLAG = 0100000 };
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
enum { SOCKET_32 = 281, SOCKETCALL_32 = 102, LARGE_FILE_FLAG = 0400000 };
#else
#error "The gate is written for x64 and arm64."
#endif

enum { X32_CALLS = 0x40000000, IO_URING_SETUP = 425 };

// Stands in the fourth argument of our own execve, which takes only three.
enum { OWN_START = 0x6761743e };

// From Linux 5.19. Without it, a signal restarts a call that we are already answering.
enum { WAIT_KILLABLE = 1 << 5 };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define LOAD_UPPER_HALF(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + 4)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, (action))
#define SKIP_UNLESS(value, steps) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (value), 0, (steps))
#define ALLOW RETURN(SECCOMP_RET_ALLOW)
#define ASK RETURN(SECCOMP_RET_USER_NOTIF)
#define PRETEND_SUCCESS RETURN(SECCOMP_RET_ERRNO | 0)

#define ASK_ALWAYS(number) SKIP_UNLESS(number, 1), ASK
#define ASK_IF_POINTER(number, argument)                                                                               \
  SKIP_UNLESS(number, 6), LOAD(args[argument]), SKIP_UNLESS(0, 3), LOAD_UPPER_HALF(args[argument]), SKIP_UNLESS(0, 1), \
      ALLOW, ASK
#define ASK_IF_FLAG(number, argument, flags)                                                                           \
  SKIP_UNLESS(number, 4), LOAD(args[argument]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, (flags), 0, 1), ASK, ALLOW
#define ASK_UNLESS_FLAG(number, argument, flags)                                                                       \
  SKIP_UNLESS(number, 4), LOAD(args[argument]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, (flags), 0, 1), ALLOW, ASK

// What we can't see into is left alone while recording, which must break nothing, and is shut off on replay.
static int install(bool recording, unsigned flags) {
  const uint32_t unseen = recording ? SECCOMP_RET_ALLOW : SECCOMP_RET_ERRNO | ENOSYS;
  struct sock_filter steps[] = {
      LOAD(arch),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 5, 0),
      LOAD(nr),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SOCKET_32, 1, 0),
      SKIP_UNLESS(SOCKETCALL_32, 1),
      RETURN(unseen),
      ALLOW,

      LOAD(nr),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 1, 0),
      SKIP_UNLESS(IO_URING_SETUP, 1),
      RETURN(unseen),

      // A process that made itself undumpable would be closed to us, and so could not even reach the proxy on replay.
      SKIP_UNLESS(recording ? UINT32_MAX : SYS_prctl, 6),
      LOAD(args[0]),
      SKIP_UNLESS(PR_SET_DUMPABLE, 3),
      LOAD(args[1]),
      SKIP_UNLESS(0, 1),
      PRETEND_SUCCESS,
      ALLOW,

      ASK_ALWAYS(SYS_connect),
      ASK_IF_POINTER(SYS_sendto, 4),
      // Their address is in memory, where a filter can't look. While recording, only TCP Fast Open matters.
      SKIP_UNLESS(recording ? UINT32_MAX : SYS_sendmsg, 1),
      ASK,
      SKIP_UNLESS(recording ? UINT32_MAX : SYS_sendmmsg, 1),
      ASK,
      ASK_IF_FLAG(SYS_sendmsg, 2, MSG_FASTOPEN),

      SKIP_UNLESS(settings.reports_commands ? SYS_execve : UINT32_MAX, 4),
      LOAD(args[3]),
      SKIP_UNLESS(OWN_START, 1),
      ALLOW,
      ASK,
      SKIP_UNLESS(settings.reports_commands ? SYS_execveat : UINT32_MAX, 1),
      ASK,

      // These would give away that a socket has been led elsewhere.
      ASK_ALWAYS(SYS_getpeername),
      ASK_IF_POINTER(SYS_recvfrom, 4),
      ASK_ALWAYS(SYS_recvmsg),

      // Reading with no flags at all is how OpenSSL and Java open their roots. Most other code sets O_CLOEXEC.
      ASK_UNLESS_FLAG(SYS_openat, 2, ~(uint32_t)LARGE_FILE_FLAG),
#ifdef SYS_open
      ASK_UNLESS_FLAG(SYS_open, 1, ~(uint32_t)LARGE_FILE_FLAG),
#endif
      ALLOW,
  };
  struct sock_fprog program = {.len = sizeof steps / sizeof *steps, .filter = steps};
  // Without SPEC_ALLOW, older kernels slow every filtered process down against speculation attacks.
  flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

static int install_as_kernel_allows(bool recording) {
  int descriptor = install(recording, WAIT_KILLABLE);
  return descriptor < 0 && errno == EINVAL ? install(recording, 0) : descriptor;
}

int filter_install(bool recording) {
  int descriptor = install_as_kernel_allows(recording);
  if (descriptor >= 0 || errno != EACCES) return descriptor;
  // Without CAP_SYS_ADMIN, the kernel demands that no program of the run can gain privileges.
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 ? install_as_kernel_allows(recording) : -1;
}

void filter_execute(const char *path, char **words) { syscall(SYS_execve, path, words, environ, (long)OWN_START); }

struct trial {
  int descriptor;
  int error;
  bool lost_privileges;
};

static const char *obstacle_in(pid_t child, const struct trial *trial) {
  if (trial->descriptor < 0) {
    return trial->error == EBUSY ? "this process is already under such a filter" : "seccomp can't be used here";
  }
  // No call has this id, which a kernel that knows the request says with ENOENT.
  struct seccomp_notif_addfd request = {.srcfd = (uint32_t)trial->descriptor};
  if (ioctl(trial->descriptor, SECCOMP_IOCTL_NOTIF_ADDFD, &request) >= 0 || errno != ENOENT) {
    return "it needs Linux 5.9 or later";
  }
  struct trial seen;
  if (process_of(child) != child || !call_read(&(struct call){.thread = child}, (uintptr_t)trial, &seen, sizeof seen)) {
    return "this system doesn't let it look into its own child processes";
  }
  return NULL;
}

int filter_probe(void) {
  int line[2];
  struct trial trial = {.descriptor = -1};
  if (pipe(line) != 0) return 1;
  pid_t child = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    int before = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0);
    trial.descriptor = filter_install(true);
    trial.error = errno;
    trial.lost_privileges = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != before && geteuid() != 0;
    if (write(line[1], &trial, sizeof trial) > 0) pause();
    _exit(0);
  }
  // An outer filter may kill the child for trying, and then nothing would come.
  alarm(5);
  if (child < 0 || read(line[0], &trial, sizeof trial) != sizeof trial) return 1;
  const char *obstacle = obstacle_in(child, &trial);
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  puts(obstacle ? obstacle : trial.lost_privileges ? "no-new-privileges" : "free");
  return obstacle ? 1 : 0;
}
