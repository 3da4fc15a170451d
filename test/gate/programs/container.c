// Usage: container root|user COMMAND...
// Runs a command as a default container would: namespaces and pidfd_getfd are forbidden. `user` makes it user 1000,
// with no capabilities, and leaves no_new_privs unset as it is for an ordinary user.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Built with NO_LANDLOCK, it is also a system without that.
#ifdef NO_LANDLOCK
#define CREATE_RULESET 444
#else
#define CREATE_RULESET SYS_unshare
#endif

#define FORBID(number) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM)

static int put(const char *path, const char *format, int id) {
  FILE *file = fopen(path, "w");
  return file && fprintf(file, format, id) > 0 && fclose(file) == 0;
}

int main(int count, char **words) {
  if (count < 3) return 2;
  int user = geteuid(), group = getegid();
  if (strcmp(words[1], "user") == 0 &&
      !(unshare(CLONE_NEWUSER) == 0 && put("/proc/self/uid_map", "1000 %d 1", user) &&
        put("/proc/self/setgroups", "deny", 0) && put("/proc/self/gid_map", "1000 %d 1", group))) {
    perror("container: becoming a user");
    return 2;
  }
  struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                FORBID(SYS_unshare), FORBID(SYS_setns), FORBID(SYS_pidfd_getfd), FORBID(CREATE_RULESET),
                                BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof steps / sizeof *steps, steps}) == 0) {
    execvp(words[2], words + 2);
  }
  perror("container");
  return 2;
}
