/* bullec: compiles a policy into a blob, and audits blobs. */
#include "compiler/cli/program.h"
#include "compiler/compile.h"
#include "compiler/host/write.h"

static int compile_to_file(struct host *host, struct request *request)
{
    struct compilation compilation;
    const char *output = layer_value(request->flags, SETTING_OUTPUT);
    if (!output) {
        request_misused(host->report, request);
        report_hint(host->report, "name the blob with -o FILE; see \"bullec --help\"");
    } else if (compile(host, request, PURPOSE_FILE, &compilation)) {
        write_file(host, output, compilation.bytes.bytes, compilation.bytes.size);
    }
    return 0;
}

int main(int count, char **arguments, char **environment)
{
    static command_handler *const handlers[COMMAND_COUNT] = {[COMMAND_COMPILE] = compile_to_file};
    (void)count;
    return program_main("bullec", handlers, arguments, environment);
}
