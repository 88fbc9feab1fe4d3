#include "stub/supervisor/sockets.h"

#include "stub/supervisor/relay.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union endpoint {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

static union endpoint endpoint_of(const struct ip_address *address, unsigned port)
{
    union endpoint endpoint = {.six = {AF_INET6, .sin6_port = htons((uint16_t)port)}};
    if (hosts_is_ipv4(address)) {
        endpoint.four.sin_family = AF_INET;
        memcpy(&endpoint.four.sin_addr, address->bytes + 12, sizeof endpoint.four.sin_addr);
    } else {
        memcpy(&endpoint.six.sin6_addr, address->bytes, sizeof address->bytes);
    }
    return endpoint;
}

static int address_of(const union endpoint *endpoint, struct ip_address *address)
{
    *address = SOCKETS_LOOPBACK;
    if (endpoint->any.sa_family == AF_INET)
        memcpy(address->bytes + 12, &endpoint->four.sin_addr, sizeof endpoint->four.sin_addr);
    else
        memcpy(address->bytes, &endpoint->six.sin6_addr, sizeof address->bytes);
    return ntohs(endpoint->four.sin_port);
}

int sockets_create(const struct ip_address *address, int type)
{
    return socket(hosts_is_ipv4(address) ? AF_INET : AF_INET6, type | SOCK_CLOEXEC, 0);
}

static bool turn_on(int handle, int level, int option)
{
    return setsockopt(handle, level, option, &(int){1}, sizeof(int)) == 0;
}

int sockets_listen(const struct ip_address *address, unsigned port, int type)
{
    union endpoint endpoint = endpoint_of(address, port);
    int handle = sockets_create(address, type | SOCK_NONBLOCK);
    if (handle < 0)
        return -1;
    if ((hosts_is_ipv4(address) || (turn_on(handle, IPPROTO_IP, IP_FREEBIND) &&
                                    turn_on(handle, IPPROTO_IPV6, IPV6_V6ONLY))) &&
        (type != SOCK_STREAM || turn_on(handle, SOL_SOCKET, SO_REUSEADDR)) &&
        bind(handle, &endpoint.any, sizeof endpoint) == 0 &&
        (type != SOCK_STREAM || listen(handle, RELAY_MOST_CONNECTIONS) == 0))
        return handle;
    int error = errno;
    close(handle);
    errno = error;
    return -1;
}

int sockets_connect(int handle, const struct ip_address *address, unsigned port)
{
    union endpoint endpoint = endpoint_of(address, port);
    return connect(handle, &endpoint.any, sizeof endpoint);
}

int sockets_own_address(int handle, struct ip_address *address)
{
    union endpoint endpoint = {0};
    return getsockname(handle, &endpoint.any, &(socklen_t){sizeof endpoint}) < 0
               ? -1
               : address_of(&endpoint, address);
}

int sockets_peer_address(int handle, struct ip_address *address)
{
    union endpoint endpoint = {0};
    return getpeername(handle, &endpoint.any, &(socklen_t){sizeof endpoint}) < 0
               ? -1
               : address_of(&endpoint, address);
}
