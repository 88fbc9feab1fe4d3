#include "stub/supervisor/socket_requests.h"

#include "stub/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* From seccomp(2) and seccomp_unotify(2), whose headers musl does not have. */
enum { NEW_LISTENER = 1 << 3, WAIT_KILLABLE = 1 << 5, AS_THE_RESULT = 1 << 1 };
enum { ALLOW = 0x7FFF0000, NOTIFY = 0x7FC00000, FAIL = 0x00050000 };

struct instruction {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
};

struct notification {
    uint64_t id;
    uint32_t process, flags, call, architecture;
    uint64_t instruction, arguments[6];
};

struct response {
    uint64_t id, value;
    int32_t negated_error, flags;
};

struct added_descriptor {
    uint64_t id;
    uint32_t flags, source, wanted, open_flags;
};

#define RECEIVE _IOWR('!', 0, struct notification)
#define RESPOND _IOWR('!', 1, struct response)
#define ADD_DESCRIPTOR _IOW('!', 3, struct added_descriptor)

/* clang-format off */
#define LOAD_CALL {0x20, 0, 0, 0}
#define LOAD_ARGUMENT(number) {0x20, 0, 0, 16 + 8 * (number)}
#define SKIP_UNLESS_EQUAL(value, count) {0x15, 0, count, value}
#define SKIP_UNLESS_SET(flag, count) {0x45, 0, count, flag}
#define RETURN(action) {0x06, 0, 0, action}
#define REFUSE_FLAG(call, argument, flag, error) \
    SKIP_UNLESS_EQUAL(call, 4), LOAD_ARGUMENT(argument), SKIP_UNLESS_SET(flag, 1), RETURN(FAIL | (error)), RETURN(ALLOW)

int socket_requests_install_filter(bool may_listen)
{
    const struct instruction program[] = {
        LOAD_CALL,
        /* Fast open connects without calling connect, where Landlock does not see it. */
        REFUSE_FLAG(SYS_sendto, 3, MSG_FASTOPEN, EPERM),
        REFUSE_FLAG(SYS_sendmsg, 2, MSG_FASTOPEN, EPERM),
        REFUSE_FLAG(SYS_sendmmsg, 3, MSG_FASTOPEN, EPERM),
        /* Once the keeper has gone, a listener of the command's own could let its calls go on. */
        REFUSE_FLAG(SYS_seccomp, 1, NEW_LISTENER, EBUSY),
        SKIP_UNLESS_EQUAL(SYS_listen, 1), RETURN(may_listen ? ALLOW : FAIL | EPERM),
        SKIP_UNLESS_EQUAL(SYS_socket, 7),
            LOAD_ARGUMENT(0),
            SKIP_UNLESS_EQUAL(AF_UNIX, 1), RETURN(ALLOW),
            /* Of netlink, only the protocol that lists addresses and routes. */
            SKIP_UNLESS_EQUAL(AF_NETLINK, 2), LOAD_ARGUMENT(2), SKIP_UNLESS_SET(UINT32_MAX, 1),
            RETURN(NOTIFY),
        RETURN(ALLOW),
    };
    /* clang-format on */
    struct kernel_filter filter = {sizeof program / sizeof *program, program};
    return (int)syscall(SYS_seccomp, KERNEL_SECCOMP_SET_MODE_FILTER, NEW_LISTENER | WAIT_KILLABLE,
                        &filter);
}

bool socket_requests_take(int listener, struct socket_request *request)
{
    struct notification seen = {0};
    if (syscall(SYS_ioctl, listener, RECEIVE, &seen) < 0)
        return false;
    *request = (struct socket_request){seen.id, (int)seen.arguments[0], (int)seen.arguments[1],
                                       (int)seen.arguments[2]};
    return true;
}

void socket_requests_answer(int listener, const struct socket_request *request, int made, int error)
{
    struct added_descriptor added = {request->id, AS_THE_RESULT, (uint32_t)made,
                                     .open_flags = request->type & SOCK_CLOEXEC ? O_CLOEXEC : 0};
    if (made < 0 || syscall(SYS_ioctl, listener, ADD_DESCRIPTOR, &added) < 0)
        syscall(SYS_ioctl, listener, RESPOND,
                &(struct response){request->id, .negated_error = made < 0 ? -error : -errno});
}
