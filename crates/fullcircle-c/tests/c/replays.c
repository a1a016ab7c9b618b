#include "game.h"

static const FcModels BUILT_IN;

static FcPlaybackStatus progress(FcPlayback playback) {
    FcPlaybackStatus status = TAGGED(FcPlaybackStatus);
    OK(fc_playback_status(playback, &status));
    return status;
}

static void watch(FcPlayback playback, double from, double to) {
    for (int frame = 0; frame <= 10; frame++) OK(fc_playback_update(playback, from + (to - from) * frame / 10));
}

void a_recording_is_drawn_as_a_client_is_and_seeks_exactly(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0), hash, replayed;
    OK(fc_server_start_recording(game->server, 1));
    sit(game, car);
    OK(fc_server_set_property(game->server, &TAGGED(FcProperty, .sort = FC_PROPERTY_INT, .name = "lap", .integer = 2)));
    OK(fc_server_schedule(game->server, soon(game), &TAGGED(FcScheduled, .sort = FC_SCHEDULED_WETNESS, .value = 0.5)));
    press(game, "throttle", 1);
    play(game, 2.5);
    FcEntity then = real(game, car), seen = TAGGED(FcEntity);
    OK(fc_server_hash(game->server, &hash));
    play(game, 1);
    FcBytes bytes;
    OK(fc_server_take_recording(game->server, true, &bytes));
    FILE *file = fopen("match.fcr", "wb");
    CHECK(file && fwrite(bytes.data, 1, bytes.length, file) == bytes.length && !fclose(file));

    FcPlayback playback;
    FcClient view;
    FAILS(fc_playback_open(&TAGGED(FcPlaybackConfig), &playback), FC_ERROR_ARGUMENT, "either");
    FAILS(fc_playback_open(&TAGGED(FcPlaybackConfig, .path = "none.fcr"), &playback), FC_ERROR_FILE, "none.fcr");
    FAILS(fc_playback_open(&TAGGED(FcPlaybackConfig, .bytes = {bytes.data + 1, 99}), &playback), FC_ERROR_FILE, "not a Fullcircle recording");
    OK(fc_playback_open(&TAGGED(FcPlaybackConfig, .bytes = {bytes.data, bytes.length - 9}), &playback));
    CHECK(!progress(playback).is_complete);
    OK(fc_playback_close(playback));
    OK(fc_playback_open(&TAGGED(FcPlaybackConfig, .path = "match.fcr"), &playback));
    CHECK(progress(playback).is_complete && progress(playback).last_tick == real(game, car).tick);
    close_game(game);

    OK(fc_playback_client(playback, &view));
    CHECK(fc_view_own(view, &seen) == FC_NONE);
    OK(fc_playback_follow(playback, car));
    OK(fc_playback_seek(playback, then.tick));
    FAILS(fc_playback_seek(playback, 9999), FC_ERROR_ARGUMENT, "not in the recording");
    OK(fc_playback_hash(playback, &replayed));
    OK(fc_view_own(view, &seen));
    CHECK(replayed == hash && seen.id == car && seen.body.position.z == then.body.position.z && seen.body.position.z < -1);

    FcClientEvent event = TAGGED(FcClientEvent);
    OK(fc_client_poll_event(view, &event));
    CHECK(event.sort == FC_CLIENT_JOINED);
    OK(fc_client_poll_event(view, &event));
    CHECK(event.sort == FC_CLIENT_PROPERTY_CHANGED && !strcmp(event.property.name, "lap") && event.property.integer == 2);
    OK(fc_client_property(view, (FcOwner){0}, "lap", &event.property));
    FcConditions conditions = TAGGED(FcConditions);
    FcSignals signals = TAGGED(FcSignals);
    FcWheel wheel = TAGGED(FcWheel);
    FcSeated seated = TAGGED(FcSeated);
    FcName name;
    FcLevel level;
    FcSetting setting;
    size_t count;
    OK(fc_client_conditions(view, &conditions));
    FcScheduled coming = TAGGED(FcScheduled);
    size_t coming_count;
    OK(fc_client_coming(view, &coming, 1, &coming_count));
    OK(fc_view_signals(view, car, &signals));
    OK(fc_view_wheels(view, car, &wheel, 1, &count));
    CHECK(conditions.wetness == 0.5 && signals.rpm > 1000 && count == 4 && wheel.is_grounded);
    OK(fc_client_seated(view, &seated, 1, &count));
    OK(fc_playback_player_name(playback, seated.client, &name));
    CHECK(count == 1 && seated.seat.entity == car && !strcmp(name, "tester"));
    OK(fc_client_level(view, &level));
    OK(fc_level_destroy(level));
    OK(fc_client_setting(view, &setting));
    CHECK(kind(setting, "hatchback") == seen.kind);
    OK(fc_setting_destroy(setting));
    OK(fc_playback_keyframes(playback, NULL, 0, &count));
    CHECK(count >= 4);

    OK(fc_playback_set_speed(playback, 0.5));
    FAILS(fc_playback_set_speed(playback, -1), FC_ERROR_ARGUMENT, "speed");
    watch(playback, 0, 1);
    NEAR(progress(playback).position, then.tick + 30, 0.01);
    OK(fc_playback_set_paused(playback, true));
    watch(playback, 1, 2);
    NEAR(progress(playback).position, then.tick + 30, 0.01);
    OK(fc_playback_set_paused(playback, false));
    watch(playback, 2, 4);
    CHECK(progress(playback).is_at_end && !progress(playback).has_mismatch);

    FAILS(fc_client_update(view, 0, (FcInput){0}), FC_ERROR_REFUSED, "playback");
    FAILS(fc_client_destroy(view), FC_ERROR_REFUSED, "playback");
    FAILS(fc_playback_update((FcPlayback){view.id}, 0), FC_ERROR_HANDLE, "no playback");
    OK(fc_playback_close(playback));
    FAILS(fc_view_own(view, &seen), FC_ERROR_HANDLE, "no client");
}

void a_lap_is_a_ghost_from_a_server_a_client_or_a_recording(void) {
    Game *game = join(yard(BUILT_IN), BUILT_IN);
    uint64_t car = stand(game, "hatchback", 0, 0);
    OK(fc_server_start_recording(game->server, 5));
    sit(game, car);
    press(game, "throttle", 1);
    play(game, 1);
    uint64_t start = real(game, car).tick;
    FcGhost ghosts[4];
    FcEntity seen = TAGGED(FcEntity), then = {0};
    OK(fc_ghost_create(car, start, &ghosts[0]));
    OK(fc_ghost_create(car, start, &ghosts[1]));
    FAILS(fc_ghost_entity(ghosts[0], game->client, 0, &seen), FC_ERROR_REFUSED, "no ticks");
    for (int frame = 1; frame <= 120; frame++) {
        play(game, 1 / 60.0);
        OK(fc_ghost_capture_server(ghosts[0], game->server));
        OK(fc_ghost_capture_view(ghosts[1], game->client));
        if (frame == 90) then = real(game, car);
    }
    FcBytes bytes;
    FcPlayback playback;
    OK(fc_server_take_recording(game->server, true, &bytes));
    OK(fc_playback_open(&TAGGED(FcPlaybackConfig, .bytes = bytes), &playback));
    FAILS(fc_playback_ghost(playback, 99, start, start + 120, &ghosts[2]), FC_ERROR_NOT_FOUND, "entity 99");
    OK(fc_playback_ghost(playback, car, start, start + 120, &ghosts[2]));
    OK(fc_playback_close(playback));
    OK(fc_ghost_save(ghosts[0], &bytes));
    FAILS(fc_ghost_load((FcBytes){bytes.data, bytes.length - 1}, &ghosts[3]), FC_ERROR_FILE, "damaged");
    OK(fc_ghost_load(bytes, &ghosts[3]));
    OK(fc_server_remove(game->server, car));
    FAILS(fc_ghost_capture_server(ghosts[0], game->server), FC_ERROR_NOT_FOUND, "entity");

    for (int index = 0; index < 4; index++) {
        FcGhostInfo info = TAGGED(FcGhostInfo);
        FcSignals signals = TAGGED(FcSignals);
        FcWheel wheel = TAGGED(FcWheel);
        size_t count;
        double gear;
        OK(fc_ghost_info(ghosts[index], &info));
        OK(fc_ghost_entity(ghosts[index], game->client, 1.5, &seen));
        OK(fc_ghost_signals(ghosts[index], game->client, 1.5, &signals));
        OK(fc_ghost_wheels(ghosts[index], game->client, 1.5, &wheel, 1, &count));
        OK(fc_ghost_field(ghosts[index], game->client, 1.5, "gear", &gear));
        NEAR(info.seconds, 2, index == 1 ? 0.2 : 0);
        NEAR(seen.body.position.z, then.body.position.z, index == 1 ? 0.01 : 0);
        CHECK(!strcmp(info.kind, "hatchback") && seen.body.position.z < -1 && signals.gear == 1 && gear == 1);
        CHECK(count == 4 && wheel.is_grounded && wheel.spin > 1);
        OK(fc_ghost_destroy(ghosts[index]));
    }
    close_game(game);
}
