#include "compiler/bulle/trace/watched.h"

#if defined(__linux__)

#include "compiler/emit/filters.h"
#include "compiler/model/calls.h"
#include "stub/system/abi.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/un.h>

/* Argument positions, counted from 1 so that 0 is none. A path is relative to its directory. */
static const struct watch {
    char name[11];
    enum call_verb verb;
    uint8_t directory, path, second_directory, second_path, flags;
} watches[] = {
    {"openat", CALL_OPEN, 1, 2, 0, 0, 3},
    {"open", CALL_OPEN, 0, 1, 0, 0, 2},
    {"openat2", CALL_OPEN, 1, 2, 0, 0, 3},
    {"creat", CALL_TRUNCATE, 0, 1, 0, 0, 0},
    {"truncate", CALL_TRUNCATE, 0, 1, 0, 0, 0},
    {"execve", CALL_EXEC, 0, 1, 0, 0, 0},
    {"execveat", CALL_EXEC, 1, 2, 0, 0, 0},
    {"mkdir", CALL_MKDIR, 0, 1, 0, 0, 0},
    {"mkdirat", CALL_MKDIR, 1, 2, 0, 0, 0},
    {"mknod", CALL_CREATE, 0, 1, 0, 0, 0},
    {"mknodat", CALL_CREATE, 1, 2, 0, 0, 0},
    {"symlink", CALL_CREATE, 0, 2, 0, 0, 0},
    {"symlinkat", CALL_CREATE, 2, 3, 0, 0, 0},
    {"unlink", CALL_REMOVE, 0, 1, 0, 0, 0},
    {"unlinkat", CALL_REMOVE, 1, 2, 0, 0, 0},
    {"rmdir", CALL_REMOVE, 0, 1, 0, 0, 0},
    {"rename", CALL_RENAME, 0, 1, 0, 2, 0},
    {"renameat", CALL_RENAME, 1, 2, 3, 4, 0},
    {"renameat2", CALL_RENAME, 1, 2, 3, 4, 0},
    {"link", CALL_LINK, 0, 1, 0, 2, 0},
    {"linkat", CALL_LINK, 1, 2, 3, 4, 0},
    {"connect", .verb = CALL_CONNECT},
    {"bind", .verb = CALL_BIND},
    {"socket", CALL_SOCKET, .flags = 1},
    {"listen", .verb = CALL_LISTEN},
    {"newfstatat", CALL_LOOK, 1, 2, 0, 0, 0},
    {"statx", CALL_LOOK, 1, 2, 0, 0, 0},
    {"faccessat", CALL_LOOK, 1, 2, 0, 0, 0},
    {"faccessat2", CALL_LOOK, 1, 2, 0, 0, 0},
    {"stat", CALL_LOOK, 0, 1, 0, 0, 0},
    {"lstat", CALL_LOOK, 0, 1, 0, 0, 0},
    {"access", CALL_LOOK, 0, 1, 0, 0, 0},
    {"chdir", CALL_LOOK, 0, 1, 0, 0, 0},
};

static bool is_refused_by_filter(const struct watch *watch)
{
    return watch->verb == CALL_SOCKET || watch->verb == CALL_LISTEN;
}

/* The policy's own refusals outrank a request to trace, so we would never see them. A trap outranks
 * both. So for those calls this filter runs a copy of the policy's with each refusal made a trap,
 * and the tracer supplies the same errno. The policy's filter is still installed, unchanged. */
bool watched_install_filter(struct arena *arena, const struct blob *blob)
{
    LIST(struct bpf_instruction) code = {0};
    const char *problem;
    unsigned abi = abi_query(&problem);
    struct blob_record policy = blob_filter(blob, abi ? abi : ABI_TRUNCATE);
    LIST_PUSH(arena, &code,
              (struct bpf_instruction){BPF_LOAD | BPF_FROM_CALL, 0, 0, BPF_NUMBER * 4});
    /* The calls that only look come last, and are many, so they are watched only where they matter.
     */
    size_t count = COUNT_OF(watches);
    while (!blob->counts[BLOB_PRIVATE] && watches[count - 1].verb == CALL_LOOK)
        count--;
    for (size_t i = 0; i < count; i++) {
        uint8_t left = (uint8_t)(count - i);
        LIST_PUSH(arena, &code,
                  (struct bpf_instruction){
                      BPF_JUMP | BPF_JEQ, (uint8_t)(left + is_refused_by_filter(&watches[i])), 0,
                      (uint32_t)calls_number(BLOB_NATIVE_TARGET, watches[i].name)});
    }
    LIST_PUSH(arena, &code, (struct bpf_instruction){BPF_RETURN, 0, 0, BPF_ALLOW});
    LIST_PUSH(arena, &code, (struct bpf_instruction){BPF_RETURN, 0, 0, BPF_TRACE});
    for (size_t i = 0; i < bpf_length(&policy); i++) {
        struct bpf_instruction in = bpf_instruction(&policy, i);
        if (in.code == BPF_RETURN && (in.operand & ~0xFFFU) == BPF_ERRNO)
            in.operand = BPF_TRAP | WATCHED_TRAP | (in.operand & 0xFFF);
        LIST_PUSH(arena, &code, in);
    }
    /* Reached only if the blob has no filter for this kernel, which is for the stub to refuse. */
    LIST_PUSH(arena, &code, (struct bpf_instruction){BPF_RETURN, 0, 0, BPF_ALLOW});
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, KERNEL_SECCOMP_SET_MODE_FILTER, 0,
                   &(struct kernel_filter){(unsigned short)code.count, code.items}) == 0;
}

/* A read stops at the first page that is not mapped, so that a string at the end of one is got. */
static size_t read_memory(int process, uint64_t address, void *bytes, size_t size)
{
    size_t first = 4096 - address % 4096 < size ? 4096 - address % 4096 : size;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the addresses are another process's. */
    struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    ssize_t got = process_vm_readv(process, &(struct iovec){bytes, size}, 1, remote, 2, 0);
    return got < 0 ? 0 : (size_t)got;
}

/* These names would lead us to our own files rather than the caller's. */
static const char *as_seen_by(struct arena *arena, int process, const char *path)
{
    static const char *const names[][2] = {{"/proc/self", ""},       {"/proc/thread-self", ""},
                                           {"/dev/fd", "/fd"},       {"/dev/stdin", "/fd/0"},
                                           {"/dev/stdout", "/fd/1"}, {"/dev/stderr", "/fd/2"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (path_within(names[i][0], path))
            return text_format(arena, "/proc/%d%s%s", process, names[i][1],
                               path + strlen(names[i][0]));
    return text_duplicate(arena, path);
}

static const char *absolute(struct arena *arena, int process, int directory, const char *path)
{
    char start[BLOB_PATH_SIZE] = {0};
    const char *link = directory == AT_FDCWD
                           ? text_format(arena, "/proc/%d/cwd", process)
                           : text_format(arena, "/proc/%d/fd/%d", process, directory);
    if (*path != '/' && (readlink(link, start, sizeof start - 1) < 0 || *start != '/'))
        return NULL;
    return as_seen_by(arena, process, path_join(arena, start, path));
}

static const char *read_path(struct arena *arena, const struct watched_call *call,
                             unsigned directory, unsigned position)
{
    char path[BLOB_PATH_SIZE + 1] = {0};
    if (!position ||
        !read_memory(call->process, call->arguments[position - 1], path, BLOB_PATH_SIZE))
        return NULL;
    return absolute(arena, call->process,
                    directory ? (int)call->arguments[directory - 1] : AT_FDCWD, path);
}

static void read_address(struct arena *arena, const struct watched_call *call,
                         struct failure *failure)
{
    char text[INET6_ADDRSTRLEN];
    union {
        struct sockaddr_un local;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        char terminated[sizeof(struct sockaddr_un) + 1];
    } address;
    memset(&address, 0, sizeof address);
    read_memory(call->process, call->arguments[1], &address,
                call->arguments[2] < sizeof address.local ? call->arguments[2]
                                                          : sizeof address.local);
    int family = failure->flags = address.local.sun_family;
    if (family == AF_UNIX && *address.local.sun_path)
        failure->path = absolute(arena, call->process, AT_FDCWD,
                                 address.terminated + offsetof(struct sockaddr_un, sun_path));
    else if (family == AF_UNIX)
        failure->address = text_concat(
            arena, "@", address.terminated + offsetof(struct sockaddr_un, sun_path) + 1);
    else if (inet_ntop(family,
                       family == AF_INET ? (void *)&address.four.sin_addr
                                         : (void *)&address.six.sin6_addr,
                       text, sizeof text))
        failure->address = text_duplicate(arena, text);
    failure->port = family == AF_UNIX ? 0 : ntohs(address.four.sin_port);
}

const char *watched_program(struct arena *arena, int process)
{
    char path[BLOB_PATH_SIZE] = "?";
    ssize_t size = readlink(text_format(arena, "/proc/%d/exe", process), path, sizeof path - 1);
    path[size > 0 ? size : 1] = '\0';
    return text_duplicate(arena, path_name(path));
}

bool watched_read(struct arena *arena, const struct watched_call *call, int error,
                  struct failure *failure)
{
    const char *name = calls_name(BLOB_NATIVE_TARGET, (uint32_t)call->number);
    const struct watch *watch = watches;
    while (!text_equal(watch->name, name))
        if (++watch == watches + COUNT_OF(watches))
            return false;
    *failure = (struct failure){
        watch->verb,
        error,
        watch->flags ? (int)call->arguments[watch->flags - 1] : 0,
        watched_program(arena, call->process),
        read_path(arena, call, watch->directory, watch->path),
        .second_path = read_path(arena, call, watch->second_directory, watch->second_path)};
    if (text_equal(name, "openat2"))
        read_memory(call->process, call->arguments[2], &failure->flags, sizeof failure->flags);
    if (watch->verb == CALL_CONNECT || watch->verb == CALL_BIND)
        read_address(arena, call, failure);
    return failure->path || failure->address || is_refused_by_filter(watch);
}

#endif
