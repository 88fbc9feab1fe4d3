#include "stub/proxy/closed_ports.h"

#include "stub/proxy/refusal.h"
#include "stub/proxy/stand_ins.h"
#include "stub/supervisor/sockets.h"

#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>

enum { DNS_PORT = 53 };

/* A packet with IP options is misread, which costs no more than a message. */
struct headers {
    struct ip ip;
    struct tcphdr tcp;
};

/* Only the first packet of each connection is worth waking for. */
void closed_ports_start(int packets)
{
    struct sock_filter program[] = {
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct headers, tcp.th_flags)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_ACK | TH_RST, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, sizeof(struct headers)),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    setsockopt(packets, SOL_SOCKET, SO_ATTACH_FILTER,
               &(struct sock_fprog){sizeof program / sizeof *program, program},
               sizeof(struct sock_fprog));
}

/* The loopback is the command's own, and the name servers are ours. */
void closed_ports_check(int packets)
{
    char host[DNS_NAME_SIZE];
    struct headers headers;
    struct ip_address address = SOCKETS_LOOPBACK;
    if (recv(packets, &headers, sizeof headers, 0) != sizeof headers ||
        headers.tcp.th_flags & (TH_ACK | TH_RST))
        return;
    unsigned port = ntohs(headers.tcp.th_dport);
    memcpy(address.bytes + 12, &headers.ip.ip_dst, sizeof headers.ip.ip_dst);
    if (port && port != DNS_PORT && !hosts_is_loopback(&address) &&
        stand_ins_find_host_without_port(&address, port, host))
        refusal_report(host, port, NULL);
}
