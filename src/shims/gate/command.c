// Tells the recorder of each program that a replayed run starts. One that fits --tool may have been started by a process
// with no shim, and be gone again before a look into /proc could find it.
#include "gate.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// A question must fit one HTTP head. A longer command is told up to its last word that fits.
enum { MOST_BYTES = 3000 };

// Gives the size of the words, each of which ends in a zero byte.
static size_t read_words(const struct call *call, uint64_t list, char into[static MOST_BYTES]) {
  size_t size = 0;
  for (uint64_t word; call_read(call, list, &word, sizeof word) && word != 0; list += sizeof word) {
    if (!call_read_text(call, word, into + size, MOST_BYTES - size)) break;
    size += strlen(into + size) + 1;
  }
  return size;
}

// A search along PATH tries each folder in turn, and most tries start nothing.
static bool has_program(const struct call *call) {
  char path[1024];
  if (call->number != SYS_execve || !call_read_text(call, call->args[0], path, sizeof path)) return true;
  int found = process_open_path(call->thread, path);
  if (found >= 0) close(found);
  return found >= 0;
}

void command_report(const void *argument) {
  const struct call *call = argument;
  if (has_program(call)) {
    char words[MOST_BYTES], more[sizeof "&words=" + 2 * MOST_BYTES] = "&words=";
    size_t size = read_words(call, call->args[call->number == SYS_execve ? 1 : 2], words);
    hex_encode((const uint8_t *)words, size, more + strlen(more));
    struct subject subject;
    recorder_describe(call, NULL, &subject);
    recorder_decide("command", &subject, more);
  }
  call_continue(call);
}
