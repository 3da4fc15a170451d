#include "gate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool address_is_ip(const struct address *address) {
  if (address->any.sa_family == AF_INET) return address->size >= sizeof address->v4;
  return address->any.sa_family == AF_INET6 && address->size >= offsetof(struct sockaddr_in6, sin6_scope_id);
}

// Both versions keep the port in the same place.
uint16_t address_port(const struct address *address) { return address_is_ip(address) ? ntohs(address->v4.sin_port) : 0; }

void address_set_port(struct address *address, uint16_t port) { address->v4.sin_port = htons(port); }

struct address address_unmapped(const struct address *address) {
  if (address->any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr)) return *address;
  struct address plain = {.v4 = {.sin_family = AF_INET, .sin_port = address->v6.sin6_port}, .size = sizeof plain.v4};
  memcpy(&plain.v4.sin_addr, address->v6.sin6_addr.s6_addr + 12, 4);
  return plain;
}

struct address address_for_family(const struct address *address, sa_family_t family) {
  if (family != AF_INET6 || address->any.sa_family != AF_INET) return *address;
  struct address mapped = {.v6 = {.sin6_family = AF_INET6, .sin6_port = address->v4.sin_port}, .size = sizeof mapped.v6};
  memset(mapped.v6.sin6_addr.s6_addr + 10, 0xff, 2);
  memcpy(mapped.v6.sin6_addr.s6_addr + 12, &address->v4.sin_addr, 4);
  return mapped;
}

struct address address_loopback_like(const struct address *address) {
  if (address_unmapped(address).any.sa_family == AF_INET6) {
    return (struct address){.v6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT},
                            .size = sizeof address->v6};
  }
  return (struct address){.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)},
                          .size = sizeof address->v4};
}

// Connecting to the unspecified address reaches the loopback too.
bool address_is_loopback(const struct address *address) {
  struct address plain = address_unmapped(address);
  if (plain.any.sa_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&plain.v6.sin6_addr) || IN6_IS_ADDR_UNSPECIFIED(&plain.v6.sin6_addr);
  }
  uint32_t number = ntohl(plain.v4.sin_addr.s_addr);
  return plain.any.sa_family == AF_INET && (number >> 24 == 127 || number == 0);
}

bool address_equal(const struct address *one, const struct address *other) {
  struct address a = address_unmapped(one), b = address_unmapped(other);
  if (a.any.sa_family != b.any.sa_family || !address_is_ip(&a) || address_port(&a) != address_port(&b)) return false;
  if (a.any.sa_family == AF_INET) return a.v4.sin_addr.s_addr == b.v4.sin_addr.s_addr;
  return IN6_ARE_ADDR_EQUAL(&a.v6.sin6_addr, &b.v6.sin6_addr);
}

struct address address_of_socket(int socket) {
  struct address own = {.size = sizeof own.local};
  if (getsockname(socket, &own.any, &own.size) != 0) own.size = 0;
  return own;
}

int address_route(const struct address *destination, struct address *source) {
  struct address plain = address_unmapped(destination);
  int probe = socket(plain.any.sa_family, SOCK_DGRAM, 0);
  if (probe < 0) return errno;
  setsockopt(probe, SOL_SOCKET, SO_BROADCAST, &(int){1}, sizeof(int));
  int error = connect(probe, &plain.any, plain.size) == 0 ? 0 : errno;
  *source = address_of_socket(probe);
  address_set_port(source, 0);
  close(probe);
  return error;
}

bool address_is_local(const struct address *address) {
  if (address_is_loopback(address)) return true;
  struct address source;
  if (!address_is_ip(address) || address_route(address, &source) != 0) return false;
  address_set_port(&source, address_port(address));
  return address_equal(&source, address);
}
