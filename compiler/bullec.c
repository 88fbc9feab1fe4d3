/* bullec: compiles a policy into a blob, and audits blobs. */
#include "compiler/audit/audit.h"
#include "compiler/compile.h"
#include "compiler/depfile.h"
#include "compiler/host/write.h"
#include "compiler/link.h"

static bool has_output(struct host *host, const struct request *request)
{
    if (layer_find(request->flags, SETTING_OUTPUT))
        return true;
    request_misused(host->report, request);
    return report_hint(host->report, "name the blob with -o FILE; see \"bullec --help\"");
}

static void write_blob(struct host *host, const struct request *request, const struct blob *blob)
{
    const char *output = layer_value(request->flags, SETTING_OUTPUT),
               *depfile = layer_value(request->flags, SETTING_DEPFILE);
    if (!depfile || depfile_write(host, depfile, output))
        write_file(host, output, blob->bytes, blob->size);
}

static int compile_to_file(struct host *host, struct request *request)
{
    struct compilation compilation;
    if (has_output(host, request) && compile(host, request, PURPOSE_FILE, &compilation) &&
        write_spares_inputs(host, layer_value(request->flags, SETTING_OUTPUT)) &&
        write_spares_inputs(host, layer_value(request->flags, SETTING_DEPFILE)))
        write_blob(host, request, &compilation.blob);
    return 0;
}

static int link_to_file(struct host *host, struct request *request)
{
    struct decoded decoded;
    if (request->positionals.count != 1)
        request_misused(host->report, request);
    else if (has_output(host, request) &&
             audit_load(host, request->positionals.items[0], &decoded) &&
             link_in_memory(host, &decoded, &decoded))
        write_blob(host, request, &decoded.blob);
    return 0;
}

int main(int count, char **arguments, char **environment)
{
    static command_handler *const handlers[COMMAND_COUNT] = {
        [COMMAND_COMPILE] = compile_to_file, [COMMAND_DUMP] = audit_dump,
        [COMMAND_WHY] = audit_why,           [COMMAND_DIFF] = audit_diff,
        [COMMAND_CHECK] = audit_check,       [COMMAND_LINK] = link_to_file,
    };
    (void)count;
    return program_main("bullec", handlers, arguments, environment);
}
