#include "game.h"

static const FcModels BUILT_IN;
static const FcOwner MATCH;

#define PROPERTY(type, ...) (&TAGGED(FcProperty, .sort = FC_PROPERTY_##type, __VA_ARGS__))
#define CHANGE(what, ...) (&TAGGED(FcScheduled, .sort = FC_SCHEDULED_##what, __VA_ARGS__))

void properties_reach_their_audience_and_bad_ones_change_nothing(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    FcServer server = game->server;
    FcOwner player = {FC_OWNER_PLAYER, PLAYER}, crate = {FC_OWNER_ENTITY, stand(game, "crate", 0, 0)};
    OK(fc_server_set_property(server, PROPERTY(TEXT, .name = "phase", .text = "racing")));
    OK(fc_server_set_property(server, PROPERTY(BYTES, .name = "grid", .bytes = {(const uint8_t *)"a\0b", 3})));
    OK(fc_server_set_property(server, PROPERTY(BYTES, .name = "order", .bytes = {(const uint8_t *)"cd", 2})));
    OK(fc_server_set_property(server, PROPERTY(REAL, .owner = crate, .name = "score", .real = 0.1)));
    OK(fc_server_set_property_for(server, PROPERTY(INT, .owner = player, .name = "score", .integer = INT64_MIN), FC_AUDIENCE_OWNER, NULL, 0));
    OK(fc_server_set_property_for(server, PROPERTY(BOOL, .name = "secret", .integer = 5), FC_AUDIENCE_EXCEPT, &player.id, 1));

    static const uint8_t large[1025];
    FAILS(fc_server_set_property(server, PROPERTY(BYTES, .name = "phase", .bytes = {large, sizeof large})), FC_ERROR_ARGUMENT, "1024");
    FAILS(fc_server_set_property(server, PROPERTY(REAL, .name = "phase", .real = NAN)), FC_ERROR_ARGUMENT, "finite");
    FAILS(fc_server_set_property(server, PROPERTY(TEXT, .name = "phase")), FC_ERROR_POINTER, "`text`");
    FAILS(fc_server_set_property(server, PROPERTY(GONE, .name = "phase")), FC_ERROR_ARGUMENT, "`sort`");
    FAILS(fc_server_set_property(server, PROPERTY(INT, .name = "")), FC_ERROR_ARGUMENT, "1 to 64");
    FAILS(fc_server_set_property(server, PROPERTY(INT, .owner = {9, 1}, .name = "lap")), FC_ERROR_ARGUMENT, "FC_OWNER");
    FAILS(fc_server_set_property(server, PROPERTY(INT, .owner = {FC_OWNER_PLAYER, 99}, .name = "lap")), FC_ERROR_NOT_FOUND, "99");
    FAILS(fc_server_set_property_for(server, PROPERTY(INT, .name = "phase"), 9, NULL, 0), FC_ERROR_ARGUMENT, "FC_AUDIENCE");
    play(game, 0.3);

    FcProperty all[8] = {{.size = sizeof all[0]}}, one = TAGGED(FcProperty);
    size_t count;
    OK(fc_client_properties(game->client, NULL, NULL, all, 8, &count));
    CHECK(count == 5 && game->client_counts[FC_CLIENT_PROPERTY_CHANGED] == 5);
    CHECK(!strcmp(all[0].name, "grid") && all[0].bytes.length == 3 && !memcmp(all[0].bytes.data, "a\0b", 3));
    CHECK(!memcmp(all[1].bytes.data, "cd", 2) && all[2].sort == FC_PROPERTY_TEXT && !strcmp(all[2].text, "racing"));
    // The name is one that the call is about to free.
    OK(fc_client_properties(game->client, NULL, all[3].name, all, 8, &count));
    CHECK(count == 2 && all[0].owner.id == PLAYER && all[0].integer == INT64_MIN && all[1].real == 0.1);
    CHECK(fc_client_property(game->client, MATCH, "secret", &one) == FC_NONE);
    OK(fc_server_property(server, MATCH, "secret", &one));
    CHECK(one.sort == FC_PROPERTY_BOOL && one.integer == 1);
    OK(fc_server_properties(server, &MATCH, NULL, NULL, 0, &count));
    CHECK(count == 4);

    OK(fc_server_remove_property(server, crate, "score"));
    CHECK(fc_server_remove_property(server, crate, "score") == FC_NONE);
    play(game, 0.3);
    FcProperty gone = game->client_events[FC_CLIENT_PROPERTY_CHANGED].property;
    CHECK(gone.sort == FC_PROPERTY_GONE && gone.owner.sort == FC_OWNER_ENTITY && gone.owner.id == crate.id);
    CHECK(!strcmp(game->client_text, "score"));
    close_game(game);
}

void a_start_signal_rain_and_tuning_are_predicted_exactly(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    FcServer server = game->server;
    uint64_t car = stand(game, "hatchback", 0, 0);
    sit(game, car);
    uint64_t before = status(game).corrections.total, tick = soon(game);
    FcTuning tuning = {{1.5f, 0.75f, 2, 0.5f, 3}, 40};
    OK(fc_server_schedule(server, tick, CHANGE(HOLD, .value = 1)));
    OK(fc_server_schedule(server, tick, CHANGE(WIND, .wind = {.speed = 5, .heading = 1})));
    OK(fc_server_schedule(server, tick, CHANGE(TUNING, .entity = car, .tuning = tuning)));
    OK(fc_server_schedule(server, tick, CHANGE(SLIPSTREAM, .entity = car, .value = 0.25)));
    OK(fc_server_schedule(server, tick + 90, CHANGE(HOLD, .value = 0)));
    OK(fc_server_schedule(server, tick + 100, CHANGE(WETNESS, .value = 0.5)));
    OK(fc_server_schedule(server, tick + 110, CHANGE(VALUE, .index = 15, .value = 7)));
    OK(fc_server_schedule(server, tick + 110, CHANGE(FIELD, .entity = car, .field = "tuning.drag", .value = 4)));
    FAILS(fc_server_schedule(server, 1, CHANGE(HOLD, .value = 1)), FC_ERROR_REFUSED, "has been stepped");
    FAILS(fc_server_schedule(server, UINT64_MAX, CHANGE(HOLD, .value = 1)), FC_ERROR_ARGUMENT, "an hour");
    FAILS(fc_server_schedule(server, tick, CHANGE(VALUE, .index = 16)), FC_ERROR_ARGUMENT, "index");
    FAILS(fc_server_schedule(server, tick, CHANGE(WETNESS, .value = NAN)), FC_ERROR_ARGUMENT, "wetness");
    FAILS(fc_server_schedule(server, tick, CHANGE(HOLD, .value = NAN)), FC_ERROR_ARGUMENT, "value");
    FAILS(fc_server_schedule(server, tick, CHANGE(TUNING, .entity = car)), FC_ERROR_ARGUMENT, "tuning.grip");
    FAILS(fc_server_schedule(server, tick, CHANGE(FIELD, .entity = car, .field = "wings")), FC_ERROR_NOT_FOUND, "wings");
    FAILS(fc_server_schedule(server, tick, &TAGGED(FcScheduled, .sort = 99)), FC_ERROR_ARGUMENT, "FC_SCHEDULED");
    play(game, 0.6);
    press(game, "throttle", 1);
    play(game, 0.6);

    FcConditions conditions = TAGGED(FcConditions);
    FcScheduled coming[4] = {{.size = sizeof coming[0]}};
    size_t count;
    OK(fc_client_conditions(game->client, &conditions));
    OK(fc_client_coming(game->client, coming, 4, &count));
    CHECK(conditions.is_held && conditions.wind.speed == 5 && conditions.wind.gust_length == 60 && conditions.wetness == 0);
    NEAR(conditions.wind.heading, 1, 1e-5);
    FcAir seen_air = TAGGED(FcAir), real_air = TAGGED(FcAir);
    OK(fc_client_air(game->client, (FcPoint){0}, &seen_air));
    OK(fc_server_air(server, (FcPoint){0}, &real_air));
    NEAR(real_air.wind.x, -5 * 0.84147, 0.01);
    NEAR(seen_air.wind.x, real_air.wind.x, 0.01);
    CHECK(count == 3 && coming[0].sort == FC_SCHEDULED_HOLD && coming[0].value == 0 && coming[2].index == 15);
    NEAR(coming[0].seconds, (tick + 90 - status(game).tick) / 60.0, 0.02);
    NEAR(real(game, car).body.position.z, 0, 0.05);
    play(game, 2);
    OK(fc_server_conditions(server, &conditions));
    CHECK(!conditions.is_held && conditions.wetness == 0.5 && conditions.values[15] == 7);
    CHECK(real(game, car).body.position.z < -1 && status(game).corrections.total == before);
    CHECK(real_field(game, car, "tuning.power") == 1.5 && real_field(game, car, "tuning.grip") == 0.75 && real_field(game, car, "tuning.drag") == 4);
    CHECK(real_field(game, car, "tuning.steering") == 0.5 && real_field(game, car, "tuning.braking") == 3);
    CHECK(real_field(game, car, "tuning.slipstream") == 0.25);

    OK(fc_server_set_tuning(server, car, (FcTuning){{2, 1, 1, 1, 1}, 0}));
    FAILS(fc_server_set_tuning(server, car, (FcTuning){{3, 9, 1, 1, 1}, 0}), FC_ERROR_ARGUMENT, "tuning.grip");
    OK(fc_server_schedule(server, soon(game), CHANGE(HOLD_ENTITY, .entity = car, .value = 1)));
    play(game, 0.6);
    CHECK(real_field(game, car, "tuning.power") == 2 && real_field(game, car, "tuning.held") == 1);
    close_game(game);
}

void a_kind_is_added_in_mid_match_and_a_far_crate_is_predicted(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0), crate = stand(game, "crate", 150, 0), chosen;
    sit(game, car);
    FcEntity seen = TAGGED(FcEntity);
    OK(fc_view_entity(game->client, crate, &seen));
    CHECK(seen.tier != FC_TIER_PREDICTED);
    uint16_t light;
    OK(fc_server_add_kind(game->server, "light", "extends = 'hatchback'\nbody.mass_kg = 900", &light));
    FAILS(fc_server_add_kind(game->server, "heavy", "extends = 'hatchback'\nbody.mass_kg = -1", &light), FC_ERROR_FILE, "mass_kg");
    FAILS(fc_server_change_kind(game->server, car, 99), FC_ERROR_NOT_FOUND, "99");
    OK(fc_server_change_kind(game->server, car, light));
    OK(fc_server_set_always_predicted(game->server, crate, true));
    FAILS(fc_server_set_always_predicted(game->server, 99, true), FC_ERROR_NOT_FOUND, "99");
    play(game, 0.6);
    FcClientEvent changed = game->client_events[FC_CLIENT_KIND_CHANGED];
    CHECK(light == 2 && game->client_events[FC_CLIENT_KIND_ADDED].kind == light && changed.entity == car && changed.kind == light);
    OK(fc_view_own(game->client, &seen));
    CHECK(seen.id == car && seen.kind == light);
    size_t count;
    OK(fc_server_always_predicted(game->server, &chosen, 1, &count));
    OK(fc_view_entity(game->client, crate, &seen));
    CHECK(count == 1 && chosen == crate && seen.tier == FC_TIER_PREDICTED);
    close_game(game);
}

static FcSignals signals(Game *game, uint64_t entity) {
    FcSignals signals = TAGGED(FcSignals);
    OK(fc_view_signals(game->client, entity, &signals));
    return signals;
}

void a_pad_throws_a_car_at_a_pickup(void) {
    FcBuilder builder = yard(BUILT_IN);
    FcVec3 corners[] = {{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {0, 0, 4}};
    FcZone mud = TAGGED(FcZone, .name = "mud", .scales = {1, 0.5f, 1, 1, 1}, .slow_deceleration = 12, .slow_speed = 8,
                        .jump_velocity = {0, 5, 0}, .is_jump_exact = 1, .meets = 6,
                        .shape = {.sort = FC_SHAPE_HULL, .position = {90, 0, 0}, .rotation = {0, 0.6f, 0, 0.8f}, .points = corners, .point_count = 4});
    FcZone pad = TAGGED(FcZone, .name = "pad", .boost_acceleration = 30, .boost_speed = 20, .boost_seconds = 5, .is_switched = 1,
                        .while_value = 3, .shape = {.sort = FC_SHAPE_BOX, .rotation = UPRIGHT, .extent = {4, 1, 6}});
    uint32_t number, within;
    FcZone wrong = pad;
    wrong.boost_speed = 0;
    FAILS(fc_builder_add_zone(builder, &wrong, &number), FC_ERROR_DEFINITION, "boost.speed_m_s");
    memset(wrong.name, 'x', sizeof wrong.name);
    FAILS(fc_builder_add_zone(builder, &wrong, &number), FC_ERROR_ARGUMENT, "ends in a zero");
    OK(fc_builder_add_zone(builder, &mud, &number));
    OK(fc_builder_add_zone(builder, &pad, &number));
    CHECK(number == 1);
    OK(fc_builder_parse_kind(builder, "coin", "model = 'pickup'\nrespawn_s = 60\ngives = [{ field = 'tuning.power', add = 0.5 }]"));
    Game *game = join(builder, BUILT_IN);

    FcLevel level;
    FcZone zones[2] = {{.size = sizeof zones[0]}};
    size_t count;
    OK(fc_client_level(game->client, &level));
    OK(fc_level_zones(level, zones, 2, &count));
    CHECK(count == 2 && !strcmp(zones[0].name, "mud") && zones[0].shape.position.x == 90 && zones[0].shape.points[3].z == 4);
    NEAR(zones[0].shape.rotation.y, 0.6, 1e-5);
    CHECK(zones[0].scales.grip == 0.5 && zones[0].slow_speed == 8 && zones[0].jump_velocity.y == 5 && zones[0].is_jump_exact);
    CHECK(zones[0].meets == 6 && !zones[0].is_switched && zones[1].while_value == 3 && zones[1].boost_seconds == 5);
    OK(fc_level_zone_triangles(level, 1, NULL, 0, &count));
    CHECK(count == 12);
    FAILS(fc_level_zone_triangles(level, 2, NULL, 0, &count), FC_ERROR_NOT_FOUND, "zone 2");
    OK(fc_level_destroy(level));

    uint64_t car = stand(game, "hatchback", 0, 0), coin;
    OK(fc_server_spawn(game->server, kind(game->setting, "coin"), &(FcBody){.position = {0, 0.5, -20}, .rotation = UPRIGHT}, true, &coin));
    sit(game, car);
    CHECK(signals(game, coin).is_there && signals(game, car).boosted_by == -1);
    uint64_t before = status(game).corrections.total;
    OK(fc_server_schedule(game->server, soon(game), CHANGE(VALUE, .index = 3, .value = 1)));
    for (int frame = 0; frame < 60 && real(game, car).body.velocity.z > -0.2; frame++) play(game, 1 / 60.0);
    FcHappening entered = game->happenings[FC_HAPPENING_EMITTED];
    CHECK(!strcmp(entered.name, "zone.entered") && entered.zone == 1 && entered.entity == car);
    OK(fc_server_zones(game->server, car, &within, 1, &count));
    CHECK(count == 1 && within == 1);
    OK(fc_view_zones(game->client, car, &number, 1, &count));
    CHECK(count == 1 && number == 1);
    play(game, 2);
    FcHappening taken = game->happenings[FC_HAPPENING_EMITTED];
    CHECK(!strcmp(taken.name, "taken") && taken.entity == coin && taken.other == car && taken.zone == -1);
    CHECK(!signals(game, coin).is_there && signals(game, car).boosted_by == 1 && real_field(game, car, "tuning.power") == 1.5);
    CHECK(status(game).corrections.total == before);
    close_game(game);
}

void a_character_crouches_climbs_falls_and_weighs_something(void) {
    FcBuilder builder = yard(BUILT_IN);
    uint8_t rungs;
    OK(fc_builder_add_surface(builder, &TAGGED(FcSurface, .name = "rungs", .grip = 1, .bump_spacing = 1, .is_ladder = 1), &rungs));
    OK(fc_builder_add_piece(builder, &TAGGED(FcShape, .position = {0, 5, -2}, .rotation = UPRIGHT, .extent = {2, 10, 1}), rungs, &(uint32_t){0}));
    OK(fc_builder_add_piece(builder, &TAGGED(FcShape, .position = {20, 0.6, -2}, .rotation = UPRIGHT, .extent = {2, 1.2f, 2}), 0, &(uint32_t){0}));
    OK(fc_builder_parse_kind(builder, "person", "model = 'character'\nagile = true"));
    Game *game = join(builder, BUILT_IN);
    uint64_t person = stand(game, "person", 0, 0), other = stand(game, "person", 20, 0), car = stand(game, "hatchback", -20, 0);
    sit(game, person);
    press(game, "crouch", 1);
    play(game, 0.5);
    CHECK(signals(game, person).is_crouching && !signals(game, person).is_on_ladder);
    press(game, "crouch", 0);
    press(game, "move_z", -1);
    play(game, 2);
    CHECK(signals(game, person).is_on_ladder && !signals(game, person).is_crouching);

    game->input = (FcInput){0};
    sit(game, other);
    press(game, "move_z", -1);
    press(game, "climb", 1);
    play(game, 0.6);
    CHECK(signals(game, other).is_mantling && !signals(game, other).is_fallen);
    game->input = (FcInput){0};
    OK(fc_server_damage(game->server, person, 1e6f));
    OK(fc_server_board(game->server, other, (FcSeat){car, 0}));
    play(game, 1);
    CHECK(signals(game, person).is_fallen && signals(game, car).occupants_mass > 40);
    close_game(game);
}

enum { STEER, THROTTLE };
enum { TICK, GEAR, VALUE, ZONE, GRIP, PEDAL, NEIGHBOURS, OTHERS_POWER, SPY_FIELDS };

static void spy_setup(FcSetupCall *call) {
    OK(fc_setup_share_controls(call->step));
    OK(fc_setup_reach(call->step, 8));
    OK(fc_setup_field(call->step, "gear", call->constants));
}

static void spy_scale(FcScalesCall *call) {
    call->scales.grip -= 0.5f * call->controls[THROTTLE];
}

static void spy_hold(FcHoldCall *call) {
    call->controls[THROTTLE] = call->asked[THROTTLE] / 5;
}

static void spy_begin(FcModelCall *call) {
    double *state = call->state;
    FcNeighbour *near = call->scratch;
    size_t count;
    float value;
    uint32_t zone;
    bool is_in_pits;
    state[TICK] = call->tick, state[GRIP] = call->scales.grip, state[PEDAL] = call->controls[THROTTLE] + call->is_held;
    OK(fc_step_field(call->step, *(const uint32_t *)call->constants, &state[GEAR]));
    OK(fc_step_value(call->step, 2, &value));
    OK(fc_step_zones(call->step, &zone, 1, &count));
    OK(fc_step_is_in_zone(call->step, "pits", &is_in_pits));
    state[VALUE] = value, state[ZONE] = is_in_pits && count == 1 && zone == 0;
    near->size = sizeof *near;
    OK(fc_step_nearby(call->step, near, 1, &count));
    state[NEIGHBOURS] = count;
    if (count) OK(fc_step_neighbour_field(call->step, near->entity, "tuning.power", &state[OTHERS_POWER]));
    if (count) NEAR(near->offset.x, near->body.position.x - call->body.position.x, 0.001);
    FAILS(fc_step_field(call->step, 1, &(double){0}), FC_ERROR_NOT_FOUND, "field 1");
    FAILS(fc_step_value(call->step, 16, &value), FC_ERROR_NOT_FOUND, "value 16");
    FAILS(fc_step_neighbour_field(call->step, 99, "gear", &(double){0}), FC_ERROR_NOT_FOUND, "entity 99");
    FAILS(fc_step_give(call->step, near->entity, "tuning.power", FC_GIFT_SET, 1), FC_ERROR_REFUSED, "`end`");
}

// Adds to its neighbour's power until that is 2.
static void spy_end(FcModelCall *call) {
    uint64_t other = ((const FcNeighbour *)call->scratch)->entity;
    double power;
    FAILS(fc_step_give(call->step, 99, "tuning.power", FC_GIFT_SET, 1), FC_ERROR_NOT_FOUND, "entity 99");
    if (!other) return;
    FAILS(fc_step_give(call->step, other, "tuning.power", 9, 1), FC_ERROR_ARGUMENT, "FC_GIFT");
    CHECK(fc_step_give(call->step, other, "wings", FC_GIFT_SET, 1) == FC_NONE);
    CHECK(fc_step_give(call->step, other, "tuning.power", FC_GIFT_SET, NAN) == FC_NONE);
    OK(fc_step_recipient_field(call->step, other, "tuning.power", &power));
    if (power < 2) OK(fc_step_give(call->step, other, "tuning.power", FC_GIFT_ADD, 0.25));
}

void a_part_in_c_reads_its_vehicle_and_gives_to_a_neighbour(void) {
    const char *names[SPY_FIELDS] = {"tick", "gear", "value", "zone", "grip", "pedal", "neighbours", "others_power"};
    FcFieldDef fields[SPY_FIELDS];
    for (int at = 0; at < SPY_FIELDS; at++) fields[at] = TAGGED(FcFieldDef, .name = names[at], .min = -9, .max = 9999, .fraction_bits = 8);
    FcControlDef controls[] = {{.size = sizeof controls[0], .sort = FC_CONTROL_STICK, .name = "steer"}, {.sort = FC_CONTROL_LEVER, .name = "throttle"}};
    FcModels models;
    OK(fc_models_create(&models));
    OK(fc_models_add(models, &TAGGED(FcModel, .name = "spy", .fields = fields, .field_count = SPY_FIELDS, .controls = controls, .control_count = 2,
                                     .setup = spy_setup, .begin = spy_begin, .end = spy_end, .scale = spy_scale, .hold = spy_hold)));
    FcBuilder builder = yard(models);
    FcZone pits = TAGGED(FcZone, .name = "pits", .shape = {.sort = FC_SHAPE_SPHERE, .rotation = UPRIGHT, .radius = 30});
    OK(fc_builder_add_zone(builder, &pits, &(uint32_t){0}));
    OK(fc_builder_parse_kind(builder, "agent", "extends = 'hatchback'\n[[body.parts]]\nname = 'spy'\nbehaviour = 'spy'"));
    Game *game = join(builder, models);
    OK(fc_models_destroy(models));
    uint64_t car = stand(game, "agent", 0, 0), near = stand(game, "hatchback", 4, 0), far = stand(game, "hatchback", 30, 0);
    sit(game, car);
    uint64_t before = status(game).corrections.total;
    OK(fc_server_schedule(game->server, soon(game), CHANGE(VALUE, .index = 2, .value = 7)));
    press(game, "throttle", 1);
    play(game, 0.8);
    CHECK(real_field(game, car, "spy.tick") == real(game, car).tick && real_field(game, car, "spy.gear") == real_field(game, car, "gear"));
    CHECK(real_field(game, car, "spy.value") == 7 && real_field(game, car, "spy.zone") == 1 && real_field(game, car, "spy.gear") == 1);
    CHECK(real_field(game, car, "spy.grip") == 0.5 && real_field(game, car, "spy.pedal") == 1);
    CHECK(real_field(game, car, "spy.neighbours") == 1 && real_field(game, car, "spy.others_power") == 2);
    CHECK(real_field(game, near, "tuning.power") == 2 && real_field(game, far, "tuning.power") == 1);
    OK(fc_server_schedule(game->server, soon(game), CHANGE(HOLD, .value = 1)));
    play(game, 0.6);
    NEAR(real_field(game, car, "spy.pedal"), 1.2, 0.01);
    NEAR(real_field(game, car, "spy.grip"), 0.9, 0.01);
    CHECK(status(game).corrections.total == before);
    OK(fc_server_self_check(game->server, 10, 1));
    close_game(game);
}
