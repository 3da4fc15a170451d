// A filter isn't told of a plain write. So a UDP socket whose datagrams must not leave is connected to a sink of ours,
// which takes them. Name lookups are answered from here.
#include "gate.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SINKS = 32, RESOLVER_PATIENCE_MS = 10000, LARGEST_DATAGRAM = 65536 };

struct sink {
  int socket;
  struct address address;
};

// Where the socket with a certain port meant its datagrams to go.
struct sender {
  struct subject subject;
  struct address meant;
  bool is_reported;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sink sinks[MOST_SINKS];
static size_t sink_count;
static struct sender *senders[UINT16_MAX + 1];

static ssize_t ask_real_server(const struct lookup *lookup, uint8_t *reply, size_t room) {
  struct address server = address_unmapped(&lookup->server);
  int own = socket(server.any.sa_family, SOCK_DGRAM, 0);
  if (own < 0) return -1;
  bool is_answered = connect(own, &server.any, server.size) == 0 && send(own, lookup->query, lookup->size, 0) >= 0 &&
                     poll(&(struct pollfd){own, POLLIN, 0}, 1, RESOLVER_PATIENCE_MS) > 0;
  ssize_t size = is_answered ? recv(own, reply, room, 0) : -1;
  close(own);
  return size;
}

void sink_answer_lookup(const void *argument) {
  const struct lookup *lookup = argument;
  char query[sizeof "&query=" + 2 * sizeof lookup->query] = "&query=";
  hex_encode(lookup->query, lookup->size, query + strlen(query));
  uint8_t reply[LARGEST_DATAGRAM];
  ssize_t size = -1;
  int connection = recorder_ask("lookup", &lookup->subject, query);
  enum verdict verdict = recorder_answer(connection).verdict;
  if (verdict == TAKEN) size = recv(connection, reply, sizeof reply, MSG_WAITALL);
  if (connection >= 0) close(connection);
  if (verdict == PASS || (verdict == NO_ANSWER && settings.recording)) size = ask_real_server(lookup, reply, sizeof reply);
  if (size > 0) sendto(lookup->sink, reply, (size_t)size, 0, &lookup->asker.any, lookup->asker.size);
}

// Fills in who sent a datagram and where to. Returns false if there is nothing to do about it.
static bool take_note(struct lookup *datagram) {
  pthread_mutex_lock(&lock);
  struct sender *sender = senders[address_port(&datagram->asker)];
  bool is_news = sender && (!sender->is_reported || address_port(&sender->meant) == DNS_PORT);
  if (is_news) {
    sender->is_reported = true;
    datagram->subject = sender->subject;
    datagram->server = sender->meant;
  }
  pthread_mutex_unlock(&lock);
  return is_news;
}

static void report_dropped(const void *argument) {
  recorder_decide("datagram", &((const struct lookup *)argument)->subject, "&sent");
}

static void *drain(void *given) {
  const struct sink *sink = given;
  for (;;) {
    struct lookup datagram = {.sink = sink->socket, .asker.size = sizeof datagram.asker.local};
    ssize_t size =
        recvfrom(sink->socket, datagram.query, sizeof datagram.query, 0, &datagram.asker.any, &datagram.asker.size);
    if (size < 0 || !address_is_local(&datagram.asker) || !take_note(&datagram)) continue;
    datagram.size = (size_t)size;
    run_apart(address_port(&datagram.server) == DNS_PORT ? sink_answer_lookup : report_dropped, &datagram, sizeof datagram);
  }
  return NULL;
}

static bool open_sink(struct sink *sink, const struct address *at) {
  pthread_t thread;
  sink->socket = socket(at->any.sa_family, SOCK_DGRAM, 0);
  if (sink->socket < 0) return false;
  if (bind(sink->socket, &at->any, at->size) == 0 && pthread_create(&thread, NULL, drain, sink) == 0) {
    pthread_detach(thread);
    sink->address = address_of_socket(sink->socket);
    return true;
  }
  close(sink->socket);
  return false;
}

int sink_at(const struct address *host, struct address *address) {
  pthread_mutex_lock(&lock);
  const struct sink *found = NULL;
  for (size_t index = 0; index < sink_count && !found; index++) {
    struct address portless = sinks[index].address;
    address_set_port(&portless, 0);
    if (address_equal(&portless, host)) found = &sinks[index];
  }
  if (!found && sink_count < MOST_SINKS && open_sink(&sinks[sink_count], host)) found = &sinks[sink_count++];
  pthread_mutex_unlock(&lock);
  if (!found) return -1;
  *address = found->address;
  return found->socket;
}

void sink_expect(uint16_t port, const struct subject *subject, const struct address *meant) {
  pthread_mutex_lock(&lock);
  if (!senders[port]) senders[port] = malloc(sizeof *senders[port]);
  if (senders[port]) *senders[port] = (struct sender){*subject, *meant, false};
  pthread_mutex_unlock(&lock);
}
