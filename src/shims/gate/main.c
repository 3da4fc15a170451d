// Usage: gate --probe
//        gate --enclose STEP... [-- PATH ARGV0 [ARGUMENT...]]
//        gate record|offline|offline-with-commands PROXY_PORT FOLDER PATH ARGV0 [ARGUMENT...]
//
// The gate is the program's parent, since many systems let a process read only its descendants' memory. Descriptor 3 is
// its line to the recorder.
#include "gate.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL = 3 };

struct settings settings;
atomic_bool session_over;

static pid_t recorder;

// What the child leaves for us in shared memory.
struct start {
  int notifications;
  int error;
};

// Returns once the program runs or has failed to. The child shares our descriptors until then, which is how we get the
// filter's: sending it would take a system call that the filter already holds up.
static pid_t start_program(char **command, const sigset_t *original_mask, struct start *start) {
  pid_t child = (pid_t)syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
  if (child < 0) start->error = errno;
  if (child != 0) return child;
  start->notifications = filter_install(settings.recording);
  if (start->notifications >= 0) {
    sigprocmask(SIG_SETMASK, original_mask, NULL);
    filter_execute(command[0], command + 1);
  }
  start->error = errno;
  _exit(127);
}

// A program that signals its parent means the recorder.
static void forward_signal(int number) {
  if (getppid() == recorder) kill(recorder, number);
}

// From here on, nothing that is aimed at the program's terminal, group or pipes touches the gate.
static void step_aside(void) {
  setsid();
  int nothing = open("/dev/null", O_RDWR);
  for (int descriptor = 0; descriptor < CONTROL; descriptor++) dup2(nothing, descriptor);
  close(nothing);
  if (chdir("/") != 0) errno = 0;
  struct rlimit descriptors;
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
}

// Other threads keep every signal blocked, so that none of their system calls is interrupted.
static void forward_signals(void) {
  static const int FORWARDED[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t wanted;
  sigemptyset(&wanted);
  for (size_t index = 0; index < sizeof FORWARDED / sizeof *FORWARDED; index++) {
    sigaction(FORWARDED[index], &(struct sigaction){.sa_handler = forward_signal, .sa_flags = SA_RESTART}, NULL);
    sigaddset(&wanted, FORWARDED[index]);
  }
  pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
}

// The recorder sends the credential once it is ready for calls, and closes the line when the session is over.
static void *follow_recorder(void *unused) {
  size_t size = 0;
  char byte = 0;
  while (size + 1 < sizeof settings.authorization && read(CONTROL, &byte, 1) == 1 && byte != '\n') {
    settings.authorization[size++] = byte;
  }
  session_over = byte != '\n';
  pthread_t dispatcher;
  if (pthread_create(&dispatcher, NULL, dispatch_calls, NULL) != 0) _exit(1);
  pthread_detach(dispatcher);
  while (read(CONTROL, &byte, 1) > 0) continue;
  session_over = true;
  if (settings.recording) folder_remove_private_files();
  return unused;
}

static bool has_living_children(void) {
  pid_t reaped;
  while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) > 0) continue;
  return reaped == 0;
}

// Orphans come to us, so when there is no child left, no process of the run is.
static void reap_children(pid_t program) {
  int status = 0;
  for (pid_t child; (child = waitpid(-1, &status, __WALL)) > 0;) {
    if (child != program) continue;
    program = 0;
    bool is_outlived = has_living_children();
    const char *others = is_outlived ? "outlived" : "alone";
    // The session ends on our report, so what the program wrote last must be on its way by then.
    if (WIFEXITED(status) && has_tasks()) recorder_decide("ending", &(struct subject){""}, is_outlived ? others : "");
    if (WIFSIGNALED(status)) dprintf(CONTROL, "signal %d %s\n", WTERMSIG(status), others);
    else dprintf(CONTROL, "exit %d %s\n", WEXITSTATUS(status), others);
  }
}

int main(int count, char **words) {
  if (count == 2 && strcmp(words[1], "--probe") == 0) return filter_probe();
  if (count > 1 && strcmp(words[1], "--enclose") == 0) return enclose(words + 2);
  if (count < 6 || fcntl(CONTROL, F_SETFD, FD_CLOEXEC) != 0) {
    fputs("This helper is started by codeinstances.\n", stderr);
    return 2;
  }
  fcntl(CONTROL, F_SETFL, 0);
  settings.recording = strcmp(words[1], "record") == 0;
  settings.reports_commands = strcmp(words[1], "offline-with-commands") == 0;
  settings.proxy_port = (uint16_t)strtoul(words[2], NULL, 10);
  settings.folder = words[3];
  recorder = getppid();

  sigset_t all, original_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &original_mask);
  prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  struct start *start = mmap(NULL, sizeof *start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return 1;
  pid_t program = start_program(words + 4, &original_mask, start);
  if (start->error != 0) {
    dprintf(CONTROL, "failed %d\n", start->error);
    return 1;
  }
  notifications = start->notifications;
  step_aside();
  pthread_t follower;
  if (pthread_create(&follower, NULL, follow_recorder, NULL) != 0) return 1;
  dprintf(CONTROL, "started %d\n", program);

  forward_signals();
  reap_children(program);
  pthread_join(follower, NULL);
  if (settings.recording) folder_remove();
  let_tasks_finish();
  return 0;
}
