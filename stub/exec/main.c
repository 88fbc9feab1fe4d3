/* bulle-exec: reads a blob, confines itself as the blob says, and becomes the command. */
#include "stub/exec/launch.h"

int main(int count, char **arguments, char **environment)
{
    static struct launch launch;
    launch.parent_environment = environment;
    launch_parse_arguments(&launch, arguments + (count > 0));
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
