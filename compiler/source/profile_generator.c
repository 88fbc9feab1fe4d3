/* A build tool: prints the C source of the tables in built_in.h, for the files that it is given. */
#include "compiler/source/schema.h"
#include "stub/system/containers/path.h"

#include <stdio.h>

enum { LARGEST_PROFILE = 64 * 1024 };

struct tables {
    struct buffer text;
    struct buffer profiles, settings; /* as C source */
    size_t setting_count;
};

/* Returns its offset. */
static size_t add_text(struct tables *tables, const char *text)
{
    size_t offset = tables->text.size;
    buffer_add(&tables->text, text, strlen(text) + 1);
    return offset;
}

static void add_profile(struct tables *tables, const struct source *source,
                        const struct layer *layer)
{
    buffer_format(&tables->profiles, "{\"%s\", %zu, %zu, %zu, %zu},\n", layer->name,
                  add_text(tables, source->text), source->size, tables->setting_count,
                  layer->settings.count);
    tables->setting_count += layer->settings.count;
    LIST_EACH (setting, &layer->settings) {
        size_t name = add_text(tables, setting->name), value = add_text(tables, setting->value);
        buffer_format(&tables->settings, "{%d, %d, %zu, %zu, %u, %u, %u},\n", (int)setting->key,
                      (int)setting->platform, name, value, setting->where.line,
                      setting->where.offset, setting->where.size);
    }
}

static struct source read_source(struct report *report, const char *path)
{
    char *text = arena_allocate(report->arena, LARGEST_PROFILE + 1, 1);
    FILE *file = fopen(path, "r");
    struct source source = {path, text, file ? fread(text, 1, LARGEST_PROFILE, file) : 0, false};
    if (!file || !feof(file))
        report_error(report, NOWHERE, "cannot read all of %s", path);
    if (file)
        fclose(file);
    return source;
}

static void read_profile(struct report *report, const char *path, struct tables *tables)
{
    struct source source = read_source(report, path);
    const char *name = text_until(report->arena, path_name(path), ".");
    struct layer *layer = layer_new(report->arena, LAYER_BUILT_IN, name, path);
    const struct toml_node *top = toml_parse(report, &source);
    if (top && schema_read(report, top, IN_PROFILE, layer))
        add_profile(tables, &source, layer);
}

static void print_tables(const struct tables *tables)
{
    printf("#include \"compiler/source/built_in.h\"\n"
           "const struct built_in_profile built_in_profiles[] = {\n%s{\"\", 0, 0, 0, 0}};\n"
           "const struct built_in_setting built_in_settings[] = {\n%s};\n"
           "const char built_in_text[] = {\n",
           buffer_text(&tables->profiles), buffer_text(&tables->settings));
    for (size_t i = 0; i < tables->text.size; i++)
        printf("'\\%o',%s", (uint8_t)tables->text.bytes[i], tables->text.bytes[i] ? "" : "\n");
    puts("};");
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct report report = report_start(&arena, "profile-generator");
    struct tables tables = {{.arena = &arena}, {.arena = &arena}, {.arena = &arena}, 0};

    for (int i = 1; i < count; i++)
        read_profile(&report, arguments[i], &tables);
    report_flush(&report);
    print_tables(&tables);
    return report.status || fflush(stdout) != 0;
}
