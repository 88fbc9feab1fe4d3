#include "stub/exec/enforce.h"

#include "stub/exec/launch.h"

void enforce_and_exec(const struct blob *blob, char **arguments, char **environment)
{
    static struct launch launch;
    launch.parent_environment = environment;
    if (blob)
        launch.blob = *blob;
    launch_parse_arguments(&launch, arguments);
    launch_load(&launch);
    launch_check_kernel(&launch);
    launch_note_inputs(&launch);
    launch_enter_workspace(&launch);
    launch_check_self_rewrite(&launch);
    launch_hand_off(&launch);
    launch_fill_parameters(&launch);
    launch_choose_command(&launch);
    launch_build_environment(&launch);
    launch_confine_and_exec(&launch);
}
