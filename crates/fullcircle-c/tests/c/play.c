#include "game.h"

static const FcModels BUILT_IN;

void a_car_is_predicted_exactly_and_drawn(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    CHECK(!strcmp(game->server_text, "tester"));
    CHECK(fc_client_set_control(game->client, "throttle", 1, &game->input) == FC_NONE);
    uint64_t car = stand(game, "hatchback", 0, 0), crate = stand(game, "crate", 0, -12);
    sit(game, car);
    FAILS(fc_client_set_control(game->client, "throtle", 1, &game->input), FC_ERROR_NOT_FOUND, "steer, throttle");
    uint64_t before = status(game).corrections.total;
    press(game, "throttle", 1);
    play(game, 4);
    press(game, "steer", 0.5f);
    play(game, 0.5);

    FcEntity guess = {.size = sizeof guess};
    OK(fc_client_predicted(game->client, status(game).tick, &guess));
    while (real(game, car).tick < guess.tick) play(game, 1.0 / 60);
    FcEntity truth = real(game, car);
    CHECK(truth.tick == guess.tick && !memcmp(&truth.body.position, &guess.body.position, sizeof(FcPoint)));
    CHECK(truth.body.position.z < -15 && truth.body.position.x > 0 && status(game).corrections.total == before);
    CHECK(game->happenings[FC_HAPPENING_IMPACT].speed > 1 && real(game, crate).body.position.z < -13);

    FcEntity drawn[2] = {{.size = sizeof drawn[0]}, {.id = 99}};
    FcWheel wheels[4] = {{.size = sizeof wheels[0]}};
    FcSignals signals = {.size = sizeof signals};
    FcBody camera;
    size_t count;
    double gear;
    OK(fc_view_entities(game->client, false, drawn, 1, &count));
    CHECK(count == 2 && drawn[0].id == car && drawn[0].tier == FC_TIER_PREDICTED && drawn[1].id == 99);
    OK(fc_view_wheels(game->client, car, wheels, 4, &count));
    CHECK(count == 4 && wheels[0].steering > 0 && wheels[0].hub.x < 0 && wheels[3].spin > 10);
    OK(fc_view_signals(game->client, car, &signals));
    OK(fc_view_field(game->client, car, "gear", &gear));
    CHECK(signals.rpm > 1000 && signals.throttle == 1 && signals.gear == gear && gear > 0);
    OK(fc_view_chase(game->client, car, &TAGGED(FcChase, .distance = 10, .height = 2), 0.016f, &camera));
    NEAR(camera.position.y - drawn[0].body.position.y, 2 + 10 * sin(0.2), 0.01);

    OK(fc_server_push(game->server, car, (FcVec3){5000, 0, 0}, NULL));
    FcCorrection correction = {.size = sizeof correction};
    for (int frame = 0; frame < 30 && fc_client_correction(game->client, &correction) == FC_NONE; frame++) play(game, 1.0 / 60);
    CHECK(!strcmp(correction.cause, "server_edit") && correction.distance > 0.1 && strlen(correction.line) > 20);
    close_game(game);
}

void a_racing_wheel_steers_finely_and_feels_the_road(void) {
    FcBuilder builder = yard(BUILT_IN);
    OK(fc_builder_parse_kind(builder, "racer", "extends = 'hatchback'\nsteering.fine = true"));
    Game *game = join(builder, BUILT_IN);
    uint64_t car = stand(game, "racer", 0, 0);
    sit(game, car);
    FcInput coarse = {0};
    OK(fc_input_set_steering(game->setting, kind(game->setting, "hatchback"), 0.1234f, &coarse));
    OK(fc_client_set_steering(game->client, 0.1234f, &game->input));
    CHECK(coarse.axes[0] == 16 && !coarse.axes[5] && game->input.axes[0] == 16);
    NEAR((16 + (int8_t)game->input.axes[5] / 254.0) / 127, 0.1234, 2e-5);
    press(game, "throttle", 0.6f);
    play(game, 1);

    FcForces felt = {.size = sizeof felt}, applied = felt;
    FcWheelForces guess[4] = {{.size = sizeof guess[0]}}, truth[4] = {{.size = sizeof truth[0]}};
    size_t count;
    OK(fc_client_wheel_forces(game->client, car, guess, 4, &count));
    CHECK(count == 0 && fc_client_forces(game->client, car, &felt) == FC_NONE);
    FAILS(fc_server_request_telemetry(game->server, 99, true), FC_ERROR_NOT_FOUND, "no entity");
    OK(fc_client_request_telemetry(game->client, car, true));
    OK(fc_server_request_telemetry(game->server, car, true));
    play(game, 3);
    OK(fc_client_forces(game->client, car, &felt));
    OK(fc_client_wheel_forces(game->client, car, guess, 4, &count));
    CHECK(count == 4 && felt.tick == status(game).tick && felt.steering_torque < 0);
    CHECK(guess[0].load > guess[1].load && guess[0].lateral > 0 && guess[0].surface == 0 && guess[0].entity == 0);
    while (real(game, car).tick < felt.tick) play(game, 1.0 / 60);
    OK(fc_server_forces(game->server, car, &applied));
    OK(fc_server_wheel_forces(game->server, car, truth, 4, &count));
    CHECK(applied.steering_torque == felt.steering_torque && !memcmp(&guess[3].force, &truth[3].force, sizeof(FcVec3)));
    close_game(game);
}

static FcAnswer ask(Game *game, FcRequest request) {
    uint64_t id;
    OK(fc_client_request(game->client, &request, &id));
    play(game, 1);
    CHECK(game->client_events[FC_CLIENT_ANSWERED].request == id);
    return game->client_events[FC_CLIENT_ANSWERED].answer;
}

void a_player_walks_gets_in_and_tows(void) {
    FcBuilder builder = yard(BUILT_IN);
    OK(fc_builder_parse_kind(builder, "person", "model = 'character'"));
    Game *game = join(builder, BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0), towed = stand(game, "hatchback", 0, 7);
    uint64_t person = stand(game, "person", 9, 0);
    sit(game, person);
    FcRequest get_in = {.sort = FC_REQUEST_SIT, .entity = car};
    CHECK(status(game).is_on_foot && ask(game, get_in) == FC_ANSWER_OUT_OF_REACH);
    press(game, "move_x", -1);
    play(game, 3);
    game->input = (FcInput){0};
    CHECK(ask(game, get_in) == FC_ANSWER_GRANTED && game->server_events[FC_SERVER_BOARDED].entity == person);
    FcPlayer player = {.size = sizeof player};
    OK(fc_server_player(game->server, PLAYER, &player));
    CHECK(player.walker == person && player.seat.entity == car && !strcmp(player.name, "tester"));

    FcRequest tow = {.sort = FC_REQUEST_ATTACH, .entity = car, .target = towed};
    OK(fc_kind_find_coupling(game->setting, 0, "rope", &tow.index));
    CHECK(ask(game, tow) == FC_ANSWER_GRANTED && game->server_events[FC_SERVER_GRANTED].request.target == towed);
    FcInput coasting = {0};
    OK(fc_input_set(game->setting, 0, 0, "clutch", 1, &coasting));
    OK(fc_server_drive(game->server, (FcSeat){towed, 0}, coasting));
    press(game, "throttle", 0.5f);
    play(game, 6);
    FcJoint rope = {.size = sizeof rope};
    size_t count;
    OK(fc_view_joints(game->client, car, &rope, 1, &count));
    CHECK(count == 1 && rope.sort == FC_JOINT_ROPE && rope.held == towed && real(game, towed).body.position.z < 5);
    CHECK(rope.end.z > rope.start.z + 3 && rope.end.z < rope.start.z + 7.2);
    OK(fc_server_detach(game->server, car, tow.index));
    OK(fc_server_joints(game->server, car, NULL, 0, &count));
    CHECK(count == 0 && ask(game, (FcRequest){.sort = FC_REQUEST_LEAVE}) == FC_ANSWER_GRANTED);
    CHECK(game->server_counts[FC_SERVER_ALIGHTED] == 1 && status(game).seat.entity == person);
    close_game(game);
}

void a_proxy_takes_a_blow(void) {
    FcBuilder builder = yard(BUILT_IN);
    OK(fc_builder_parse_kind(builder, "bollard",
                             "model = 'proxy'\nmass_kg = 80\nfriction = 0.5\nrestitution = 0\nrolling_resistance = 0\n"
                             "shapes = [{ shape.box.size_m = [1, 1, 1] }]"));
    Game *game = join(builder, BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0), proxy = stand(game, "bollard", 50, 50);
    FcBody fast = real(game, car).body, ahead = {.position = {0, 0.6, -4}, .rotation = UPRIGHT};
    fast.velocity.z = -10;
    OK(fc_server_set_body(game->server, car, &fast));
    FAILS(fc_server_mirror(game->server, car, &ahead), FC_ERROR_REFUSED, "proxy");
    FcImpulse blow = {.size = sizeof blow};
    for (size_t count = 0, frame = 0; count == 0 && frame < 60; frame++) {
        OK(fc_server_mirror(game->server, proxy, &ahead));
        play(game, 1.0 / 60);
        OK(fc_server_impulses(game->server, &blow, 1, &count));
    }
    CHECK(blow.entity == proxy && blow.linear.z < -50);
    close_game(game);
}

void rules_see_triggers_rays_and_messages(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0), other = stand(game, "hatchback", 20, 0), found[4], trigger;
    sit(game, car);
    FcShape gate = TAGGED(FcShape, .sort = FC_SHAPE_SPHERE, .radius = 3, .position = {20, 0, -30}, .rotation = UPRIGHT);
    OK(fc_server_add_trigger(game->server, &gate, &trigger));
    OK(fc_server_teleport(game->server, other, (FcPoint){20, 0.6, -30}, UPRIGHT));
    OK(fc_client_send(game->client, (const uint8_t *)"fire", 4));
    OK(fc_server_broadcast(game->server, (const uint8_t *)"go", 2));
    play(game, 1);
    FcServerEvent entered = game->server_events[FC_SERVER_ENTERED];
    CHECK(entered.trigger == trigger && entered.entity == other);
    CHECK(!strcmp(game->server_text, "fire") && !strcmp(game->client_text, "go"));

    size_t count;
    FcRay ray = TAGGED(FcRay, .origin = {-5, 0.6, 7.5}, .direction = {2, 0, -3}, .length = 100);
    FcRayHit hit = {.size = sizeof hit};
    OK(fc_server_cast_ray(game->server, &ray, &hit));
    CHECK(hit.entity == car && hit.piece == FC_NO_PIECE);
    ray.ignored = car;
    OK(fc_server_cast_ray_as_seen(game->server, PLAYER, &ray, &hit));
    OK(fc_server_overlapping(game->server, &gate, found, 4, &count));
    CHECK(hit.entity == other && count == 1 && found[0] == other);
    ray.length = 20;
    CHECK(fc_server_cast_ray(game->server, &ray, &hit) == FC_NONE);

    const uint64_t *reached;
    OK(fc_server_explode(game->server, &TAGGED(FcBlast, .radius = 8, .centre = {23, 1, -30}, .damage = 50), &reached, &count));
    CHECK(count == 1 && reached[0] == other && real(game, other).damage > 0.1);
    OK(fc_server_repair(game->server, other));
    OK(fc_server_set_audience(game->server, other, FC_AUDIENCE_ONLY, NULL, 0));
    OK(fc_server_redefine(game->server, 0, "extends = 'hatchback'\nbody.mass_kg = 900"));
    play(game, 1);
    FAILS(fc_view_entity(game->client, other, &TAGGED(FcEntity)), FC_ERROR_NOT_FOUND, "no entity");
    FcSetting told;
    FcKind lighter = {.size = sizeof lighter};
    OK(fc_client_setting(game->client, &told));
    OK(fc_kind_info(told, 0, &lighter));
    CHECK(game->client_counts[FC_CLIENT_REDEFINED] == 1 && lighter.mass == 900 && real(game, other).damage == 0);
    OK(fc_setting_destroy(told));
    close_game(game);
}

void a_newcomer_is_vetted_and_returns_to_a_saved_world(void) {
    FcServerConfig config = TAGGED(FcServerConfig, .vets_newcomers = true, .reconnect_grace = 60, .threads = 2);
    FcClientConfig guest = TAGGED(FcClientConfig, .token = "letmein");
    Game *game = open_game(build(yard(BUILT_IN)), config, guest);
    OK(fc_server_start_recording(game->server, 5));
    play(game, 1);
    CHECK(!status(game).is_joined && !strcmp(game->server_text, "letmein"));
    char overlong[261] = {0};
    memset(overlong, 'a', 260);
    FAILS(fc_server_accept(game->server, PLAYER, overlong), FC_ERROR_ARGUMENT, "259 bytes");
    OK(fc_server_accept(game->server, PLAYER, "account"));
    play(game, 1);
    uint64_t car = stand(game, "hatchback", 3, 4), hash, loaded_hash;
    sit(game, car);
    FcBytes save, own, recording;
    OK(fc_server_save(game->server, (const uint8_t *)"score", 5, &save));
    OK(fc_server_hash(game->server, &hash));
    OK(fc_server_take_recording(game->server, true, &recording));
    CHECK(recording.length > 500);

    Game *next = open_game(build(yard(BUILT_IN)), config, guest);
    OK(fc_server_destroy(next->server));
    FcBytes torn = {save.data, save.length - 1};
    FAILS(fc_server_load(next->setting, &config, torn, 0, &next->server, &own), FC_ERROR_FILE, "damaged");
    OK(fc_server_load(next->setting, &config, save, 0, &next->server, &own));
    OK(fc_server_hash(next->server, &loaded_hash));
    CHECK(hash == loaded_hash && own.length == 5 && !memcmp(own.data, "score", 5));
    play(next, 1);
    OK(fc_server_accept(next->server, PLAYER, "account"));
    play(next, 2);
    CHECK(next->server_counts[FC_SERVER_RETURNED] == 1 && status(next).seat.entity == car);
    OK(fc_server_disconnect(next->server, PLAYER, "goodbye"));
    play(next, 1);
    CHECK(next->client_counts[FC_CLIENT_DISCONNECTED] == 1 && !strcmp(next->client_text, "goodbye"));
    close_game(next);
    close_game(game);
}

void a_tap_between_two_ticks_is_not_lost(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0);
    sit(game, car);
    press(game, "start_engine", 1);
    play(game, 2);
    press(game, "start_engine", 0);
    FcSignals before = {.size = sizeof before}, after = before;
    OK(fc_view_signals(game->client, car, &before));
    press(game, "stop_engine", 1);
    OK(fc_client_update(game->client, game->now, game->input));
    CHECK(status(game).fresh_ticks == 0);
    press(game, "stop_engine", 0);
    play(game, 1);
    OK(fc_view_signals(game->client, car, &after));
    CHECK(before.is_engine_running && !after.is_engine_running);
    close_game(game);
}

void one_server_has_two_listeners_and_a_transport_of_the_games_own(void) {
    Game *game = open_game(build(yard(BUILT_IN)), TAGGED(FcServerConfig), TAGGED(FcClientConfig));
    FcNetwork network;
    FcListener listeners[2];
    FcSocket sockets[2];
    FcClient clients[2];
    FcName address;
    OK(fc_network_create(&network));
    FAILS(fc_socket_connect(network, &TAGGED(FcSocketConfig, .address = "127.0.0.1:1#abc"), sockets), FC_ERROR_NETWORK, "64 hex");
    for (int index = 0; index < 2; index++) {
        FcListenerConfig config = TAGGED(FcListenerConfig, .address = "127.0.0.1:0", .exempt = "10.0.0.0/8, ::1/128");
        OK(fc_listener_open(network, &config, &listeners[index]));
        OK(fc_listener_join_address(listeners[index], &address));
        OK(fc_socket_connect(network, &TAGGED(FcSocketConfig, .address = address), &sockets[index]));
        OK(fc_client_create(&TAGGED(FcClientConfig), 0, &clients[index]));
    }
    for (double now = 0; now < 60 && game->server_counts[FC_SERVER_JOINED] < 3;) {
        OK(fc_network_sleep_until(network, now + 1.0 / 60));
        OK(fc_network_now(network, &now));
        for (int index = 0; index < 2; index++) {
            OK(fc_listener_pump(listeners[index], game->server));
            OK(fc_socket_pump(sockets[index], clients[index]));
            OK(fc_client_update(clients[index], now, game->input));
        }
        play(game, 1.0 / 60);
    }
    FcPlayer players[3] = {{.size = sizeof players[0]}};
    size_t count;
    OK(fc_server_players(game->server, players, 3, &count));
    CHECK(count == 3 && players[0].client == PLAYER);
    for (int index = 0; index < 2; index++) {
        FAILS(fc_listener_client_address(listeners[index], players[2 - index].client, &address), FC_ERROR_NOT_FOUND, "client");
        OK(fc_listener_client_address(listeners[index], players[1 + index].client, &address));
        CHECK(!strncmp(address, "127.0.0.1:", 10));
        OK(fc_socket_close(sockets[index]));
        OK(fc_listener_close(listeners[index]));
        OK(fc_client_destroy(clients[index]));
        play(game, 0.1);
        CHECK(game->server_counts[FC_SERVER_LEFT] + game->server_counts[FC_SERVER_AWAY] == index + 1);
    }
    OK(fc_network_destroy(network));
    close_game(game);
}

void a_server_changes_level_and_its_player_drives_again(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    sit(game, stand(game, "hatchback", 0, 0));
    FcBuilder builder = yard(BUILT_IN);
    OK(fc_builder_parse_kind(builder, "light", "extends = 'hatchback'\nbody.mass_kg = 900"));
    OK(fc_builder_place_prop(builder, "crate", (FcPoint){30, 0.4, 0}, UPRIGHT));
    OK(fc_setting_destroy(game->setting));
    game->setting = build(builder);
    CHECK(!game->server_events[FC_SERVER_JOINED].is_again);
    OK(fc_server_change_level(game->server, game->setting, game->now));

    FcPlayer player = {.size = sizeof player};
    uint64_t loading;
    size_t players, count;
    OK(fc_server_players(game->server, &player, 1, &players));
    OK(fc_server_loading(game->server, &loading, 1, &count));
    CHECK(players == 1 && !strcmp(player.name, "tester") && !player.seat.entity && count == 1 && loading == PLAYER);
    play(game, 2);
    CHECK(game->server_counts[FC_SERVER_JOINED] == 2 && game->server_events[FC_SERVER_JOINED].is_again);
    CHECK(game->client_counts[FC_CLIENT_LEVEL_CHANGING] == 1 && game->client_counts[FC_CLIENT_JOINED] == 2);

    uint64_t car = stand(game, "light", 0, 0);
    sit(game, car);
    press(game, "throttle", 1);
    play(game, 3);
    OK(fc_view_entities(game->client, false, NULL, 0, &count));
    CHECK(count == 2 && real(game, car).body.position.z < -3 && !game->client_counts[FC_CLIENT_DISCONNECTED]);
    close_game(game);
}
