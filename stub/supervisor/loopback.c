#include "stub/supervisor/loopback.h"

#include "stub/exec/runtime.h"

#include <errno.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* From rtnetlink(7), whose headers musl does not have. */
enum { NEW_ADDRESS = 20, NEW_ROUTE = 24, IS_REQUEST = 1, MAY_CREATE = 0x400 };
enum { LOCAL_TABLE = 255, AT_BOOT = 3, HOST_SCOPE = 254, LOCAL_ROUTE = 2, NO_PROBING = 2 };
enum { ROUTE_DESTINATION = 1, ROUTE_INTERFACE = 4, OWN_ADDRESS = 2, LOOPBACK_INDEX = 1 };

struct request {
    uint32_t size;
    uint16_t type, flags;
    uint32_t sequence, port;
    uint8_t body[48];
};

void loopback_raise(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    int handle =
        (int)must(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "start the private loopback");
    must(ioctl(handle, SIOCSIFFLAGS, &request), "start the private loopback");
    close(handle);
}

static void add(struct request *request, const void *bytes, size_t size)
{
    memcpy(request->body + request->size, bytes, size);
    request->size += (uint32_t)size;
}

static void add_attribute(struct request *request, uint16_t type, const void *bytes, size_t size)
{
    add(request, (const uint16_t[]){(uint16_t)(size + 4), type}, 4);
    add(request, bytes, size);
}

/* The kernel does the work during the send, and answers only a failure. */
static bool submit(int routing, struct request *request, uint16_t address_type,
                   const struct ip_address *address)
{
    size_t size = hosts_is_ipv4(address) ? 4 : sizeof address->bytes;
    int32_t negated_error;
    add_attribute(request, address_type, address->bytes + sizeof address->bytes - size, size);
    request->size += (uint32_t)offsetof(struct request, body);
    request->flags = IS_REQUEST | MAY_CREATE;
    if (send(routing, request, request->size, 0) < 0)
        return false;
    if (recv(routing, request, sizeof *request, MSG_DONTWAIT) < 0)
        return errno == EAGAIN;
    memcpy(&negated_error, request->body, sizeof negated_error);
    errno = -negated_error;
    return errno == EEXIST;
}

static uint8_t family_of(const struct ip_address *address)
{
    return hosts_is_ipv4(address) ? AF_INET : AF_INET6;
}

bool loopback_add_address(int routing, const struct ip_address *address, unsigned prefix)
{
    struct request request = {.type = NEW_ADDRESS};
    add(&request, (const uint8_t[]){family_of(address), (uint8_t)prefix, NO_PROBING, 0}, 4);
    add(&request, &(uint32_t){LOOPBACK_INDEX}, 4);
    return submit(routing, &request, OWN_ADDRESS, address);
}

bool loopback_add_route(int routing, const struct ip_address *address, unsigned prefix)
{
    struct request request = {.type = NEW_ROUTE};
    const uint8_t route[12] = {family_of(address), (uint8_t)prefix, 0,          0,
                               LOCAL_TABLE,        AT_BOOT,         HOST_SCOPE, LOCAL_ROUTE};
    add(&request, route, sizeof route);
    add_attribute(&request, ROUTE_INTERFACE, &(uint32_t){LOOPBACK_INDEX}, 4);
    return submit(routing, &request, ROUTE_DESTINATION, address);
}
