#include "compiler/resolve/object.h"

#if defined(__APPLE__)

/* A Mac's own programs are not ELF, and its libraries come from the shared cache. */
bool object_read(struct host *host, const char *path, struct object *object)
{
    (void)host, (void)path, (void)object;
    return false;
}

#else

#include <gelf.h>
#include <unistd.h>

/* The file may be hostile, so every read is bounded. */
enum {
    MOST_HEADERS = 256,
    MOST_DYNAMIC_BYTES = 64 * 1024,
    LONGEST_STRING = 16 * 1024,
    USUAL_STRING = 128
};

struct reading {
    struct host *host;
    Elf *elf;
    size_t header_count;
};

static const char *string_at(const struct reading *reading, uint64_t offset, uint64_t room)
{
    for (size_t size = USUAL_STRING; size <= LONGEST_STRING && offset < INT64_MAX; size *= 2) {
        size_t wanted = room < size ? (size_t)room : size;
        const Elf_Data *data =
            elf_getdata_rawchunk(reading->elf, (int64_t)offset, wanted, ELF_T_BYTE);
        if (!data || !data->d_size)
            return NULL;
        if (memchr(data->d_buf, '\0', data->d_size))
            return text_duplicate(reading->host->arena, data->d_buf);
    }
    return NULL;
}

static const char *string_at_address(const struct reading *reading, uint64_t address)
{
    for (size_t i = 0; i < reading->header_count; i++) {
        GElf_Phdr header;
        if (gelf_getphdr(reading->elf, (int)i, &header) && header.p_type == PT_LOAD &&
            address >= header.p_vaddr && address - header.p_vaddr < header.p_filesz)
            return string_at(reading, header.p_offset + (address - header.p_vaddr),
                             header.p_filesz - (address - header.p_vaddr));
    }
    return NULL;
}

static void read_dynamic(const struct reading *reading, const GElf_Phdr *header,
                         struct object *object)
{
    size_t size =
        header->p_filesz < MOST_DYNAMIC_BYTES ? (size_t)header->p_filesz : MOST_DYNAMIC_BYTES;
    Elf_Data *data = elf_getdata_rawchunk(reading->elf, (int64_t)header->p_offset, size, ELF_T_DYN);
    GElf_Dyn entry;
    uint64_t strings = 0;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
        strings = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : strings;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *needed = NULL;
        const char **field = entry.d_tag == DT_NEEDED    ? &needed
                             : entry.d_tag == DT_RPATH   ? &object->rpath
                             : entry.d_tag == DT_RUNPATH ? &object->runpath
                                                         : NULL;
        if (field)
            *field = string_at_address(reading, strings + entry.d_un.d_val);
        if (needed && *needed)
            LIST_PUSH(reading->host->arena, &object->needed, needed);
    }
}

static bool read_headers(struct reading *reading, struct object *object)
{
    GElf_Ehdr file;
    if (!gelf_getehdr(reading->elf, &file) ||
        elf_getphdrnum(reading->elf, &reading->header_count) != 0 ||
        reading->header_count > MOST_HEADERS)
        return false;
    *object =
        (struct object){.machine = file.e_machine, .wide = file.e_ident[EI_CLASS] == ELFCLASS64};
    GElf_Phdr header, dynamic = {0};
    for (size_t i = 0; i < reading->header_count && gelf_getphdr(reading->elf, (int)i, &header);
         i++) {
        if (header.p_type == PT_INTERP && !object->interpreter)
            object->interpreter = string_at(reading, header.p_offset, header.p_filesz);
        if (header.p_type == PT_DYNAMIC)
            dynamic = header;
    }
    if (dynamic.p_filesz)
        read_dynamic(reading, &dynamic, object);
    return true;
}

bool object_read(struct host *host, const char *path, struct object *object)
{
    int file = host_open(host, path);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    struct reading reading = {host, elf_begin(file, ELF_C_READ, NULL), 0};
    bool valid = reading.elf && read_headers(&reading, object);
    elf_end(reading.elf);
    close(file);
    return valid;
}

#endif

const char *object_interpreter(struct host *host, const char *program)
{
    struct object object;
    const char *start = host_read_start(host, program, 256);
    if (!text_starts_with(start, "#!"))
        return object_read(host, program, &object) ? object.interpreter : NULL;
    start += 2 + strspn(start + 2, " \t");
    return text_until(host->arena, start, " \t\n");
}
