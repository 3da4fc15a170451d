// The gate starts a program under a seccomp filter, and the kernel then asks it about every connection that the program
// or any of its descendants makes. It decides nothing about a connection itself: it asks the recorder, as
// docs/gate.md describes, and carries out the answer.
#pragma once

#include <netinet/in.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

// main.c

struct settings {
  // False on replay and in a fork, where nothing may reach a server unless the recorder says so.
  bool recording;
  // Whether the recorder is told of each program that is started.
  bool reports_commands;
  uint16_t proxy_port;
  // The run's private folder.
  const char *folder;
  char authorization[128];
};

extern struct settings settings;
// Set once the recorder has finished or died. Processes of the run may live on.
extern atomic_bool session_over;

// filter.c

// Puts this process under the filter. Returns the descriptor on which its system calls arrive, or -1.
int filter_install(bool recording);
// Becomes the program. The filter lets this one call pass unasked, since nobody could answer it yet.
void filter_execute(const char *path, char **words);
// Prints whether a filter can be had here, and returns the exit status.
int filter_probe(void);

// address.c

struct address {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
  };
  socklen_t size;
};

bool address_is_ip(const struct address *address);
uint16_t address_port(const struct address *address);
void address_set_port(struct address *address, uint16_t port);
// An IPv4 address that is written as IPv6 becomes plain IPv4. Any other stays as it is.
struct address address_unmapped(const struct address *address);
// Spells an IPv4 address as a socket of this family must be given it.
struct address address_for_family(const struct address *address, sa_family_t family);
// The loopback address of the same IP version, with no port.
struct address address_loopback_like(const struct address *address);
bool address_is_loopback(const struct address *address);
bool address_equal(const struct address *one, const struct address *other);
// Finds this machine's address on the way to a destination, and sends nothing. Returns 0, or why there is no route.
int address_route(const struct address *destination, struct address *source);
// Whether the address is one of this machine's own.
bool address_is_local(const struct address *address);
struct address address_of_socket(int socket);

// call.c

// A system call that waits for our answer.
struct call {
  uint64_t id;
  pid_t thread;
  int number;
  uint64_t args[6];
};

extern int notifications;

bool call_read(const struct call *call, uint64_t from, void *into, size_t size);
bool call_read_text(const struct call *call, uint64_t from, char *into, size_t room);
bool call_read_address(const struct call *call, uint64_t from, uint64_t size, struct address *into);
bool call_write(const struct call *call, uint64_t to, const void *from, size_t size);
// Lets the kernel carry out the call as it was made.
void call_continue(const struct call *call);
void call_return(const struct call *call, int64_t value);
void call_fail(const struct call *call, int error);
// Gives the caller a descriptor, under the number `at` unless that is -1. Returns the number, or -1.
int call_give_descriptor(const struct call *call, int descriptor, int at, bool closes_on_exec);

// process.c

// Reads the start of /proc/THREAD/NAME as text.
bool process_read(pid_t thread, const char *name, char *into, size_t room);
// Finds the first line of /proc/THREAD/NAME that holds the text.
bool process_find_line(pid_t thread, const char *name, const char *text, char line[static 256]);
pid_t process_of(pid_t thread);
// `kind` is a name in /proc/THREAD/ns.
bool process_shares_namespace(pid_t thread, const char *kind);
// True only if it is known to be in another network namespace, since what it does there may go unjudged.
bool process_has_own_network(pid_t thread);
// Whether an absolute path means the same to it as to us.
bool process_shares_files(pid_t thread);
// Finds a file as the thread would. Returns an O_PATH descriptor, or -1.
int process_open_path(pid_t thread, const char *path);
// In a container, root may look only into its own user's processes. So the calling thread takes on the other's real
// user, and keeps it until it meets a process of yet another. False if we aren't root.
bool process_borrow_user(pid_t thread);
// Lets the calling thread open our own files again.
void process_regain_own_files(void);
// True only if it is known to have been started with no variable that holds the text.
bool process_environment_lacks(pid_t thread, const char *text);
bool process_has_our_identity(pid_t thread);
// Whether its network namespace has a route to anywhere but its loopback.
bool process_has_way_out(pid_t thread);
// The inode of the socket behind a descriptor, or 0.
ino_t process_inode(pid_t thread, int descriptor);

// socket.c

enum socket_kind { SOCKET_UNKNOWN, SOCKET_TCP, SOCKET_UDP, SOCKET_UNIX_STREAM, SOCKET_OTHER };

// The socket in a call's first argument.
struct callers_socket {
  enum socket_kind kind;
  ino_t inode;
};

struct callers_socket socket_of(const struct call *call);
// A descriptor of ours for the caller's socket, or -1. Updates the inode if the socket had to be replaced.
int socket_borrow(const struct call *call, struct callers_socket *socket, sa_family_t family);
bool socket_blocks(const struct call *call);
// The caller's own port, or 0 if the socket is neither bound nor connected.
uint16_t socket_port(const struct call *call, const struct callers_socket *socket);
// Whether a TCP socket is connecting or connected.
bool socket_has_connection(const struct call *call, const struct callers_socket *socket);
// The same where that can be learned quickly, and otherwise false.
bool socket_seems_connected(const struct call *call, const struct callers_socket *socket);
// How many packets with data a TCP socket has sent, or 0 if that can't be learned.
unsigned socket_packets_sent(pid_t thread, int descriptor, ino_t inode);
// Starts to connect a borrowed socket, and doesn't wait. Returns 0 or an error number.
int socket_start_connecting(int borrowed, const struct address *to);

// peers.c

// Remembers where a socket that we have connected elsewhere was meant to go.
void peers_remember(const struct callers_socket *socket, const struct address *meant);
void peers_forget(ino_t inode);
bool peers_knows(ino_t inode);
// The program has sent something on it that is no part of a TLS handshake.
void peers_note_use(ino_t inode);
// Whether it is a TCP socket that we have led, and that isn't in use yet.
bool peers_may_shake_hands(ino_t inode);
// For getpeername, recvfrom and recvmsg.
void peers_show_true_address(const struct call *call);

// recorder.c

enum verdict {
  NO_ANSWER = 0,
  // The connection will go through the proxy. A second verdict follows once it has been made or has failed.
  LEADING = 100,
  TAKEN = 200,
  // Connect to the Unix socket, and ask again with the program's first bytes.
  LOOK_FIRST = 202,
  PASS = 204,
  REFUSED = 502,
};

struct answer {
  enum verdict verdict;
  int error;
};

// Who wants to go where, as the start of a query. It is kept as text, since the caller may be gone when we ask.
struct subject {
  char query[1024];
};

// Where its proxy listens.
struct address recorder_address(void);
// `to` is NULL if the destination couldn't be read.
void recorder_describe(const struct call *call, const struct address *to, struct subject *subject);
// `more` is added to the query. Returns the connection on which the answer comes, or -1.
int recorder_ask(const char *question, const struct subject *subject, const char *more);
// Reads one head and no further.
struct answer recorder_answer(int connection);
// For a question that takes one answer and no more.
struct answer recorder_decide(const char *question, const struct subject *subject, const char *more);
// `into` needs room for twice the size and one more.
void hex_encode(const uint8_t *bytes, size_t size, char *into);
// Reads an HTTP head as text, and leaves what follows it unread.
bool read_head(int connection, char *into, size_t room);
bool send_all(int connection, const void *bytes, size_t size);

// dispatch.c

// Answers system calls for as long as the gate lives.
void *dispatch_calls(void *unused);
// Runs a task on a thread of its own, with a copy of its argument. False if no thread could be started.
bool run_apart(void (*task)(const void *argument), const void *argument, size_t size);
bool has_tasks(void);
// Gives such tasks a moment to pass on what they still hold.
void let_tasks_finish(void);
// For what we can't lead to the proxy: it passes or fails as the recorder says. `to` is NULL if it can't be read.
void pass_or_refuse(const struct call *call, const struct address *to);
// What becomes of a call when there is no recorder to ask.
void answer_without_recorder(const struct call *call);

// stream.c

void stream_connect(const struct call *call, struct callers_socket *socket, const struct address *to);

// junction.c

// Connects the caller's socket to the gate, and answers the call. Returns our end of that connection, or -1.
int junction_accept(const struct call *call, struct callers_socket *socket, const struct address *meant);

// A connection that the caller sees as still being made.
struct pending {
  int silent_listener;
  struct address caller;
};

// Leaves the caller's socket connecting, and answers the call. False if that failed, and the call with it.
bool junction_hold(const struct call *call, struct callers_socket *socket, const struct address *meant,
                   struct pending *pending);
// Completes the connection. Returns our end of it, or -1.
int junction_complete(const struct pending *pending);

// relay.c

// How many relays have yet to pass on the end of what their program sends.
extern atomic_int unfinished_uploads;

// Copies bytes both ways until both have ended, and closes the two. `inode` is that of the program's own end, or 0.
void relay(int program, int server, ino_t inode, bool with_descriptors);

// datagram.c

void datagram_connect(const struct call *call, struct callers_socket *socket, const struct address *to);
// These two are for sendto, sendmsg and sendmmsg. The first is quick, and says whether the second is needed.
bool datagram_may_leave(const struct call *call);
void datagram_send(const struct call *call);

// sink.c

enum { DNS_PORT = 53 };

struct lookup {
  struct subject subject;
  struct address server, asker;
  // The socket to answer from.
  int sink;
  size_t size;
  uint8_t query[1500];
};

// Gives the sink on one of this machine's addresses, and its socket, or -1.
int sink_at(const struct address *host, struct address *address);
// Says whose datagrams will come from a port, and where they are meant to go.
void sink_expect(uint16_t port, const struct subject *subject, const struct address *meant);
// Takes a `struct lookup`.
void sink_answer_lookup(const void *lookup);

// trust.c

void trust_note_connection(const struct call *call, bool is_to_proxy);
// Whether the thread can't know of our authority, since `sudo` or `env -i` has taken our variables from it.
bool trust_is_out_of_reach(pid_t thread);
// For open and openat.
void trust_open(const struct call *call);

// command.c

// For execve and execveat. Takes a `struct call`.
void command_report(const void *call);

// late_proxy.c

// Serves a process that has outlived the recording, and still takes us for its proxy.
void late_proxy_serve(int client);

// folder.c

void folder_remove_private_files(void);
void folder_remove(void);

// enclose.c

// Carries out the steps, then becomes the program that follows them. Returns only on failure, or if there is none.
int enclose(char **words);

// mounts.c. Like `guard_folders`, each returns false with `errno` set.

// Moves this process to a mount namespace of its own, in a user namespace if it lacks the right to make one otherwise.
bool mounts_begin(void);
bool mounts_bind(const char *source, const char *target);
bool mounts_bind_read_only(const char *source, const char *target);
// Shows `folder` at `scratch`/view, where writes go to `scratch`, or fail if the system has no overlays.
bool mounts_view(const char *folder, const char *scratch);
// Puts `scratch` in the place of `folder`, with all that `folder` holds apart from these names.
bool mounts_graft(const char *folder, const char *scratch, char **names, size_t count);

// landlock.c

// From here on nothing at or below these paths can be written, nor can anything be added to a folder above them.
bool guard_folders(char **paths, size_t count);
