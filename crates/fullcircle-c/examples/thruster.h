// A part in C: a jet that lifts a vehicle while a lever is pulled, until it overheats.
//
//     [[body.parts]]
//     name = "jet"
//     behaviour = "thruster"
//     settings = { at_m = [0, 0.6, 0], thrust_g = 1.5 }

#include "fullcircle.h"

enum { THRUSTER_HEAT, THRUSTER_IS_TRIPPED, THRUSTER_TRIPPED, THRUSTER_FIELDS };

typedef struct {
    FcVec3 arm;
    float thrust;
} Thruster;

static void thruster_setup(FcSetupCall *call) {
    Thruster *thruster = call->constants;
    float thrust_g = 0;
    // A wrong setting refuses the kind by itself, with a message that names it.
    fc_setup_arm(call->step, "at_m", &thruster->arm);
    fc_setup_number(call->step, "thrust_g", 0, 10, &thrust_g);
    thruster->thrust = thrust_g * 9.81f * call->mass;
}

static void thruster_begin(FcModelCall *call) {
    double *state = call->state;
    float *power = call->scratch;
    *power = state[THRUSTER_IS_TRIPPED] ? 0 : call->controls[0];
    state[THRUSTER_HEAT] += (*power - 0.25f) * call->seconds;
    state[THRUSTER_TRIPPED] = *power > 0 && state[THRUSTER_HEAT] >= 1;
    if (state[THRUSTER_TRIPPED]) state[THRUSTER_IS_TRIPPED] = 1;
    if (state[THRUSTER_HEAT] <= 0) state[THRUSTER_IS_TRIPPED] = 0;
    call->is_settled = *power == 0 && state[THRUSTER_HEAT] <= 0;
}

static void thruster_substep(FcModelCall *call) {
    const Thruster *thruster = call->constants;
    const float *power = call->scratch;
    fc_step_push(call->step, fc_rotate(call->body.rotation, (FcVec3){0, *power * thruster->thrust, 0}), thruster->arm);
}

// Call this on the server and on each client.
static FcResult add_thruster(FcModels models) {
    const FcFieldDef fields[THRUSTER_FIELDS] = {
        {.size = sizeof fields[0], .sort = FC_FIELD_REAL, .name = "heat", .max = 1, .fraction_bits = 16},
        {.sort = FC_FIELD_FLAG, .name = "is_tripped"},
        {.sort = FC_FIELD_EVENT, .name = "tripped"},
    };
    const FcControlDef lever = {.size = sizeof lever, .sort = FC_CONTROL_LEVER, .name = "power"};
    const FcModel model = {
        .size = sizeof model,
        .name = "thruster",
        .version = 1,
        .fields = fields,
        .field_count = THRUSTER_FIELDS,
        .controls = &lever,
        .control_count = 1,
        .setup = thruster_setup,
        .begin = thruster_begin,
        .substep = thruster_substep,
    };
    return fc_models_add(models, &model);
}
