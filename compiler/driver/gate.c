/* bulle gate: picks among its three forms. */
#include "compiler/gate/gate.h"

#include "compiler/driver/driver.h"

int driver_gate(struct host *host, struct request *request)
{
    bool serves = request_has(request, SETTING_SERVE),
         hooks = layer_find(request->flags, SETTING_HOOK);
    if (serves + hooks + request_has(request, SETTING_CHECK) > 1 ||
        ((serves || hooks) && request->words.count))
        return request_misused(host->report, request);
    if (hooks && !text_equal(layer_value(request->flags, SETTING_HOOK), "claude-code"))
        return report_error(host->report, NOWHERE, "the only hook is \"claude-code\"");
    return (serves ? gate_serve : hooks ? gate_hook : gate_once)(host, request);
}
