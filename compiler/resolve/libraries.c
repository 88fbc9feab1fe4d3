/* The libraries that ld.so will load for a program, found the way that it finds them: breadth
 * first, and for each name in RPATH, LD_LIBRARY_PATH, RUNPATH, the cache, then the usual places.
 * musl's loader has an order of its own, and a list of directories in place of the cache. */
#include "compiler/resolve/loader_cache.h"
#include "compiler/resolve/object.h"
#include "compiler/resolve/resolver.h"

#define LOADER_CACHE "/etc/ld.so.cache"

#if defined(__x86_64__)
#define MACHINE "x86_64"
#else
#define MACHINE "aarch64"
#endif

enum { MOST_OBJECTS = 4096, LARGEST_MUSL_LIST = 16 * 1024 };

struct loaded {
    struct resolved_path file;
    struct object object;
    const char *origin; /* what $ORIGIN means for it */
    const struct loaded *loader;
};

struct closure {
    struct resolver *resolver;
    LIST(const struct loaded *) queue;
    struct table names;
    const char *interpreter_directory;
    const char *musl_directories;   /* NULL for any other loader */
    struct resolved_path musl_list; /* the file that they came from, which is its own witness */
};

static bool is_new(struct closure *closure, const char *name)
{
    return table_add(closure->resolver->arena, &closure->names, name);
}

static const char *replace_token(struct arena *arena, const char *text, const char *token,
                                 const char *value)
{
    struct buffer out = {.arena = arena};
    size_t size = strlen(token);
    for (const char *at = text; *at; at++) {
        bool braced = at[0] == '$' && at[1] == '{';
        if (*at == '$' && !strncmp(at + 1 + braced, token, size) &&
            (!braced || at[2 + size] == '}')) {
            buffer_add_text(&out, value);
            at += size + (braced ? 2 : 0);
        } else {
            buffer_add_char(&out, *at);
        }
    }
    return buffer_text(&out);
}

static const char *expand_tokens(const struct closure *closure, const struct loaded *holder,
                                 const char *path)
{
    struct arena *arena = closure->resolver->arena;
    if (!strchr(path, '$'))
        return path;
    bool multiarch = strstr(closure->interpreter_directory, "-linux-gnu") != NULL;
    path = replace_token(arena, path, "LIB", multiarch ? "lib/" MACHINE "-linux-gnu" : "lib64");
    return replace_token(arena, replace_token(arena, path, "PLATFORM", MACHINE), "ORIGIN",
                         holder->origin);
}

/* Opening every library of a large program costs more than the rest of a launch. One that lies in a
 * granted directory is taken to need only its neighbours and the system's libraries, if those are
 * granted too. An explicit command's own libraries are always followed to the end. */
static bool needs_no_look(const struct closure *closure, const char *real, bool by_system)
{
    const struct coverage *granted = &closure->resolver->result->granted;
    return ((by_system && path_within("/usr", real)) || closure->queue.items[0]->file.is_program) &&
           coverage_at(granted, path_parent(closure->resolver->arena, real)) &&
           coverage_at(granted, closure->interpreter_directory);
}

/* A library that only the system chose, through its cache or its list, is trusted wherever it
 * lies. `system_witnesses` then replace those of the file that needs it, and are otherwise NULL. */
static bool try_file(struct closure *closure, const struct loaded *needer, const char *path,
                     const text_list *system_witnesses)
{
    struct resolver *resolver = closure->resolver;
    struct resolved_path wanted =
        programs_need(resolver, &needer->file, path, CAUSE_LIBRARY, BLOB_READ);
    if (system_witnesses)
        wanted.witnesses = *system_witnesses;
    struct resolved_path seen = resolver_look_up(resolver, wanted);
    if (seen.kind != HOST_FILE)
        return false;
    if (needs_no_look(closure, seen.real, system_witnesses != NULL))
        return true;
    struct loaded *library = ARENA_NEW(resolver->arena, struct loaded);
    if (!object_read(resolver->host, seen.real, &library->object) ||
        library->object.machine != needer->object.machine ||
        library->object.wide != needer->object.wide)
        return false;
    library->file = resolver_grant_file(resolver, wanted);
    library->origin =
        path_parent(resolver->arena, roots_locate(resolver->arena, resolver->roots, wanted.place));
    library->loader = needer;
    if (library->file.outcome == OUTCOME_UNTRUSTED)
        return false;
    if (is_new(closure, seen.real) && closure->queue.count < MOST_OBJECTS)
        LIST_PUSH(resolver->arena, &closure->queue, library);
    return true;
}

/* Which level of processor the loader picks is only known at launch, so all are granted. */
static bool try_directory(struct closure *closure, const struct loaded *needer,
                          const char *directory, const char *name)
{
    static const char *const levels[] = {"glibc-hwcaps/x86-64-v4", "glibc-hwcaps/x86-64-v3",
                                         "glibc-hwcaps/x86-64-v2", ""};
    struct arena *arena = closure->resolver->arena;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        found |= try_file(closure, needer,
                          path_join(arena, path_join(arena, directory, levels[i]), name), NULL);
    return found;
}

static bool try_list(struct closure *closure, const struct loaded *needer,
                     const struct loaded *holder, const char *list, const char *name)
{
    text_list directories =
        list && *list ? text_split(closure->resolver->arena, list, ':') : (text_list){0};
    LIST_EACH (directory, &directories)
        if (try_directory(closure, needer, expand_tokens(closure, holder, *directory), name))
            return true;
    return false;
}

static bool try_cache(struct closure *closure, const struct loaded *needer, const char *name)
{
    struct resolver *resolver = closure->resolver;
    if (!resolver->loader_cache.text) {
        resolver->loader_cache = host_map(resolver->host, LOADER_CACHE);
        resolver_grant_file(resolver, (struct resolved_path){{BLOB_ROOT_SYSTEM, &LOADER_CACHE[1]},
                                                             .flags = BLOB_READ | BLOB_SKIP_MISSING,
                                                             .cause = CAUSE_LIBRARY});
    }
    text_list paths = loader_cache_find(resolver->arena, resolver->loader_cache.text,
                                        resolver->loader_cache.size, name, &needer->object);
    bool found = false;
    LIST_EACH (path, &paths)
        found |= try_file(closure, needer, *path, &(text_list){0});
    return found;
}

/* The loader PREFIX/lib/ld-musl-ARCH.so.1 reads PREFIX/etc/ld-musl-ARCH.path. Returns the list
 * that it will get, with colons or line ends between the directories. */
static const char *grant_musl_list(struct closure *closure, const struct loaded *program)
{
    struct resolver *resolver = closure->resolver;
    struct arena *arena = resolver->arena;
    const char *loader = program->object.interpreter;
    const char *prefix = *loader == '/' ? path_parent(arena, path_parent(arena, loader)) : "/";
    const char *name = text_format(arena, "etc/%s.path", text_until(arena, path_name(loader), "."));
    struct resolved_path wanted =
        programs_need(resolver, &program->file, path_join(arena, prefix, name), CAUSE_LIBRARY,
                      BLOB_READ | BLOB_SKIP_MISSING);
    if (text_equal(prefix, "/"))
        wanted.witnesses = (text_list){0};
    /* Whoever made the program chose the prefix, and a link there could lead to any file. */
    struct resolved_path seen = resolver_look_up(resolver, wanted);
    if (!text_equal(prefix, "/") && seen.kind == HOST_FILE && !text_ends_with(seen.real, ".path"))
        return "";
    struct resolved_path file = resolver_grant_file(resolver, wanted);
    if (file.kind != HOST_FILE)
        return "/lib:/usr/local/lib:/usr/lib";
    if (file.outcome == OUTCOME_UNTRUSTED)
        return "";
    closure->musl_list = file;
    trust_add_witness(resolver, &closure->musl_list, file.real);
    return host_read_start(resolver->host, file.real, LARGEST_MUSL_LIST);
}

static bool try_musl_directories(struct closure *closure, const struct loaded *needer,
                                 const char *name)
{
    struct arena *arena = closure->resolver->arena;
    for (const char *at = closure->musl_directories; *(at += strspn(at, ":\n"));
         at += strcspn(at, ":\n"))
        if (try_file(closure, needer, path_join(arena, text_until(arena, at, ":\n"), name),
                     &closure->musl_list.witnesses))
            return true;
    return false;
}

static bool find_musl_library(struct closure *closure, const struct loaded *needer,
                              const char *name)
{
    struct resolver *resolver = closure->resolver;
    /* The loader is all of these itself. */
    if (text_is_among(
            text_until(resolver->arena, name, "."),
            TEXTS("libc", "libdl", "libm", "libpthread", "librt", "libutil", "libxnet")) ||
        try_list(closure, needer, needer, programs_variable(resolver, "LD_LIBRARY_PATH"), name))
        return true;
    const struct loaded *holder = needer;
    do {
        if (try_list(closure, needer, holder,
                     holder->object.runpath ? holder->object.runpath : holder->object.rpath, name))
            return true;
    } while ((holder = holder->loader));
    return try_musl_directories(closure, needer, name);
}

static bool find_library(struct closure *closure, const struct loaded *needer, const char *name)
{
    const struct loaded *program = closure->queue.items[0];
    if (strchr(name, '/'))
        return try_file(closure, needer, expand_tokens(closure, needer, name), NULL);
    if (closure->musl_directories)
        return find_musl_library(closure, needer, name);
    for (const struct loaded *holder = needer->object.runpath ? NULL : needer; holder;
         holder = holder->loader)
        if (!holder->object.runpath &&
            try_list(closure, needer, holder, holder->object.rpath, name))
            return true;
    return try_list(closure, needer, program,
                    programs_variable(closure->resolver, "LD_LIBRARY_PATH"), name) ||
           try_list(closure, needer, needer, needer->object.runpath, name) ||
           try_cache(closure, needer, name) ||
           try_directory(closure, needer, closure->interpreter_directory, name) ||
           try_list(closure, needer, needer, "/lib64:/usr/lib64:/lib:/usr/local/lib:/usr/lib",
                    name);
}

static void grant_loader_and_libraries(struct resolver *resolver, const struct loaded *program)
{
    struct resolved_path interpreter = resolver_grant_interpreter(
        resolver, programs_need(resolver, &program->file, program->object.interpreter,
                                CAUSE_LIBRARY, BLOB_READ | BLOB_EXECUTE));
    if (interpreter.outcome == OUTCOME_SKIPPED)
        return;
    struct closure closure = {resolver, .interpreter_directory =
                                            path_parent(resolver->arena, interpreter.real)};
    if (text_starts_with(path_name(program->object.interpreter), "ld-musl-"))
        closure.musl_directories = grant_musl_list(&closure, program);
    is_new(&closure, path_name(program->object.interpreter));
    LIST_PUSH(resolver->arena, &closure.queue, program);
    for (size_t i = 0; i < closure.queue.count; i++)
        LIST_EACH (name, &closure.queue.items[i]->object.needed)
            if (is_new(&closure, *name))
                find_library(&closure, closure.queue.items[i], *name);
}

bool libraries_grant(struct resolver *resolver, const struct resolved_path *file)
{
    struct loaded *program = ARENA_NEW(resolver->arena, struct loaded);
    *program = (struct loaded){*file, .origin = path_parent(resolver->arena, file->real)};
    if (!object_read(resolver->host, file->real, &program->object))
        return false;
    if (program->object.interpreter)
        grant_loader_and_libraries(resolver, program);
    return true;
}
