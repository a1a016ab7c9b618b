#include "../../examples/thruster.h"
#include "game.h"

#define JET_CAR "extends = 'hatchback'\n[[body.parts]]\nname = 'jet'\nbehaviour = 'thruster'\n"

void a_part_in_c_is_predicted_exactly(void) {
    FcModels models;
    OK(fc_models_create(&models));
    OK(add_thruster(models));
    FcBuilder builder = yard(models);
    const char *wrong[][2] = {
        {JET_CAR "settings = { at_m = [0, 0.6, 0], thrust_g = 99 }", "99 is out of range"},
        {JET_CAR "settings = { at_m = [0, 0.6, 0] }", "missing"},
        {JET_CAR "settings = { at_m = [0, 0.6, 0], thrust_g = 1, colour = 2 }", "no such setting"},
    };
    for (int index = 0; index < 3; index++) FAILS(fc_builder_parse_kind(builder, "flier", wrong[index][0]), FC_ERROR_FILE, wrong[index][1]);
    OK(fc_builder_parse_kind(builder, "flier", JET_CAR "settings = { at_m = [0, 0.6, 0], thrust_g = 1.5 }"));
    Game *game = join(builder, models);
    OK(fc_models_destroy(models));
    uint64_t flier = stand(game, "flier", 0, 0);
    sit(game, flier);
    uint64_t before = status(game).corrections.total;
    press(game, "jet.power", 1);
    play(game, 1.8);
    double is_tripped;
    OK(fc_server_field(game->server, flier, "jet.is_tripped", &is_tripped));
    CHECK(real(game, flier).body.position.y > 5 && is_tripped == 1 && status(game).corrections.total == before);
    FcHappening tripped = game->happenings[FC_HAPPENING_EMITTED];
    CHECK(game->happening_counts[FC_HAPPENING_EMITTED] == 1 && !strcmp(tripped.name, "tripped") && tripped.part == 0);
    OK(fc_server_self_check(game->server, 60, 1));

    Game *without = open_game(game->setting, TAGGED(FcServerConfig), TAGGED(FcClientConfig));
    play(without, 1);
    CHECK(!status(without).is_joined && strstr(without->client_text, "thruster"));
    without->setting = build(yard((FcModels){0}));
    close_game(without);
    close_game(game);
}

static void soap_setup(FcSetupCall *call) {
    FAILS(fc_setup_reach(call->step, 1), FC_ERROR_REFUSED, "only read settings");
    fc_setup_number(call->step, "friction", 0, 1, call->constants);
}

static void soap_force(FcTyreCall *call) {
    float most = *(const float *)call->constants * (1 - call->wetness) * call->load;
    for (int way = 0; way < 2; way++) call->force[way] = most * fmaxf(-1, fminf(1, 50 * call->slip[way]));
}

#define SOAP_CAR \
    "extends = 'hatchback'\nwithout = ['axles.0.tyre.sliding_grip', 'axles.1.tyre.sliding_grip']\n" \
    "aids.traction_control = false\naxles.all.tyre.behaviour = 'soap'\naxles.all.tyre.settings.friction = "

void a_tyre_in_c_pulls_as_it_says_on_a_wet_road(void) {
    FcModels models;
    OK(fc_models_create(&models));
    OK(fc_models_add_tyre(models, &TAGGED(FcTyre, .name = "soap", .setup = soap_setup, .force = soap_force)));
    FcBuilder builder = yard(models);
    FAILS(fc_builder_set_wetness(builder, FC_NO_SURFACE, 2), FC_ERROR_DEFINITION, "0 to 1");
    OK(fc_builder_set_wetness(builder, FC_NO_SURFACE, 1));
    OK(fc_builder_set_wetness(builder, FC_SURFACE_ASPHALT, 0.25f));
    FAILS(fc_builder_parse_kind(builder, "slider", SOAP_CAR "3"), FC_ERROR_FILE, "3 is out of range");
    OK(fc_builder_parse_kind(builder, "slider", SOAP_CAR "0.2"));
    Game *game = join(builder, models);
    OK(fc_models_destroy(models));
    uint64_t car = stand(game, "slider", 0, 0);
    sit(game, car);
    OK(fc_server_request_telemetry(game->server, car, true));
    uint64_t before = status(game).corrections.total;
    press(game, "throttle", 1);
    play(game, 2);
    FcWheelForces front = {.size = sizeof front};
    size_t count;
    OK(fc_server_wheel_forces(game->server, car, &front, 1, &count));
    NEAR(front.longitudinal / front.load, 0.15, 0.005);
    CHECK(status(game).corrections.total == before);
    close_game(game);
}

static void vane_begin(FcModelCall *call) {
    FcAir air = TAGGED(FcAir);
    OK(fc_step_air(call->step, (FcVec3){0}, &air));
    call->state[0] = roundf(100 * air.wind.x);
}

void a_model_in_c_feels_the_levels_air(void) {
    FcFieldDef wind = TAGGED(FcFieldDef, .sort = FC_FIELD_WHOLE, .name = "wind", .min = -10000, .max = 10000);
    FcModels models;
    OK(fc_models_create(&models));
    OK(fc_models_add(models, &TAGGED(FcModel, .name = "vane", .fields = &wind, .field_count = 1, .begin = vane_begin)));
    FcBuilder builder = yard(models);
    FAILS(fc_builder_set_atmosphere(builder, &TAGGED(FcAtmosphere, .wind_speed = -1)), FC_ERROR_DEFINITION, "wind.speed_m_s");
    OK(fc_builder_set_atmosphere(builder, &TAGGED(FcAtmosphere, .altitude = 3000, .wind_speed = 6, .wind_heading = 1.5708f)));
    OK(fc_builder_parse_kind(builder, "car", "extends = 'hatchback'\n[[body.parts]]\nname = 'vane'\nbehaviour = 'vane'"));
    Game *game = join(builder, models);
    OK(fc_models_destroy(models));
    uint64_t car = stand(game, "car", 0, 0);
    play(game, 0.2);
    double felt;
    FcAir air = TAGGED(FcAir);
    OK(fc_server_field(game->server, car, "vane.wind", &felt));
    OK(fc_setting_air(game->setting, (FcPoint){0}, 0, &air));
    CHECK(felt == -600);
    NEAR(air.wind.x, -6, 0.001);
    NEAR(air.density, 0.909, 0.001);
    close_game(game);
}

typedef struct {
    uint32_t probe, shell;
    float weight;
} Drone;

static void drone_setup(FcSetupCall *call) {
    Drone *drone = call->constants;
    bool is_given, is_armed = false;
    OK(fc_setup_has(call->step, "colour", &is_given));
    fc_setup_flag(call->step, "guns.is_armed", &is_armed);
    CHECK(!is_given && is_armed);
    drone->weight = call->mass * 9.81f;
    OK(fc_setup_probe(call->step, (FcVec3){0}, 5, &drone->probe));
    OK(fc_setup_projectile(call->step, "shell", &drone->shell));
}

static void drone_begin(FcModelCall *call) {
    FcStepHit *floor = call->scratch;
    floor->size = sizeof *floor;
    CHECK(fc_step_probe(call->step, ((const Drone *)call->constants)->probe, floor) >= FC_OK);
}

// A spring that carries its weight at 2 m.
static void drone_substep(FcModelCall *call) {
    const FcStepHit *floor = call->scratch;
    float lift = ((const Drone *)call->constants)->weight * (3 - floor->distance - 0.5f * call->body.velocity.y);
    if (floor->distance > 0) OK(fc_step_push(call->step, (FcVec3){0, lift, 0}, (FcVec3){0}));
}

static void drone_end(FcModelCall *call) {
    if (!call->controls[0] || call->last_controls[0]) return;
    OK(fc_step_make(call->step, ((const Drone *)call->constants)->shell, (FcVec3){0}, (FcVec3){0, 0, -1}, 100));
    call->state[0]++;
}

static Game *with_model(FcModel model, const char *toml) {
    FcModels models;
    OK(fc_models_create(&models));
    OK(fc_models_add(models, &model));
    FcBuilder builder = yard(models);
    char misspelt[1024];
    snprintf(misspelt, sizeof misspelt, "%s\n[%ssettings.guns.typo]\nshots = 2", toml, model.setup ? "" : "body.parts.");
    FAILS(fc_builder_parse_kind(builder, model.name, misspelt), FC_ERROR_FILE, "no such setting");
    OK(fc_builder_parse_kind(builder, model.name, toml));
    Game *game = join(builder, models);
    OK(fc_models_destroy(models));
    return game;
}

void a_vehicle_in_c_hovers_and_fires(void) {
    FcFieldDef shots = TAGGED(FcFieldDef, .sort = FC_FIELD_WHOLE, .name = "shots", .max = 100, .initial = 10);
    FcControlDef controls[] = {{.size = sizeof controls[0], .name = "fire"}, {.sort = FC_CONTROL_ANGLE, .name = "aim"}};
    Game *game = with_model(TAGGED(FcModel, .name = "drone", .fields = &shots, .field_count = 1, .controls = controls,
                                   .control_count = 2, .setup = drone_setup, .begin = drone_begin,
                                   .substep = drone_substep, .end = drone_end),
                            "model = 'custom'\nbehaviour = 'drone'\nsettings.guns.is_armed = true\n"
                            "settings.shell = { gravity = 0, damage = 25 }\n[body]\n"
                            "mass_kg = 50\ncentre_of_mass_height_m = 0.5\ndrag_area_m2 = 0.1\nfriction = 0.5\nrestitution = 0\n"
                            "shapes = [{ shape.box.size_m = [1, 0.4, 1], at_m = [0, 0.5, 0] }]");
    uint64_t drone = stand(game, "drone", 0, 0);
    sit(game, drone);
    play(game, 3);
    NEAR(real(game, drone).body.position.y, 2, 0.02);
    uint64_t before = status(game).corrections.total;
    press(game, "aim", -1.25f);
    press(game, "fire", 1);
    play(game, 0.5);
    FcEntity all[4] = {{.size = sizeof all[0]}};
    size_t count;
    double fired;
    float aim;
    OK(fc_server_entities(game->server, false, all, 4, &count));
    OK(fc_server_field(game->server, drone, "shots", &fired));
    OK(fc_input_get(game->setting, all[0].kind, 0, "aim", game->input, &aim));
    NEAR(aim, -1.25, 1e-4);
    CHECK(count == 2 && all[1].maker == drone && all[1].body.position.z < -20 && fired == 11);
    CHECK(status(game).corrections.total == before);
    close_game(game);
}

typedef struct {
    int calls;
    FcServer server;
    FcStep kept;
} Memory;

static void cheat_begin(FcModelCall *call) {
    Memory *memory = call->user_data;
    call->state[0] = memory->calls++ % 100;
    FAILS(fc_step_twist(call->step, (FcVec3){0}), FC_ERROR_REFUSED, "`substep`");
    FAILS(fc_step_random(memory->kept, 0, &(float){0}), FC_ERROR_HANDLE, "callback");
    FAILS(fc_step_probe(call->step, 3, &TAGGED(FcStepHit)), FC_ERROR_NOT_FOUND, "probe 3");
    FAILS(fc_server_remove(memory->server, 1), FC_ERROR_BUSY, "server");
    memory->kept = call->step;
}

void a_model_that_remembers_or_overreaches_is_caught(void) {
    Memory memory = {0};
    FcFieldDef luck = TAGGED(FcFieldDef, .sort = FC_FIELD_WHOLE, .name = "luck", .max = 100);
    Game *game = with_model(TAGGED(FcModel, .name = "cheat", .fields = &luck, .field_count = 1, .user_data = &memory,
                                   .begin = cheat_begin),
                            "extends = 'hatchback'\n[[body.parts]]\nname = 'dice'\nbehaviour = 'cheat'");
    memory.server = game->server;
    stand(game, "cheat", 0, 0);
    FAILS(fc_server_self_check(game->server, 10, 1), FC_ERROR_INEXACT, "luck");
    FAILS(fc_step_remove(memory.kept), FC_ERROR_HANDLE, "callback");
    close_game(game);
}
