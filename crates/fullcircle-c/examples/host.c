// A dedicated server whose rules are in C. Each player gets a car, and the count of visits outlives a restart.
//
//     host SERVER.toml

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fullcircle.h"

static FcResult checked(FcResult result) {
    if (result >= FC_OK) return result;
    fprintf(stderr, "%s\n", fc_last_error());
    exit(1);
}

static void give_car(FcServer server, uint64_t client, size_t start) {
    FcSetting setting;
    FcBody body;
    uint16_t kind;
    uint64_t car;
    // Each match has a setting of its own.
    checked(fc_server_setting(server, &setting));
    checked(fc_kind_find(setting, "hatchback", &kind));
    if (checked(fc_kind_start(setting, kind, start, &body)) == FC_OK) {
        checked(fc_server_spawn(server, kind, &body, false, &car));
        // It fails if the player has left already.
        if (fc_server_seat(server, client, (FcSeat){.entity = car}) != FC_OK) checked(fc_server_remove(server, car));
    }
    checked(fc_setting_destroy(setting));
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: host SERVER.toml\n");
        return 2;
    }
    FcHost host;
    FcServer server;
    FcName address;
    checked(fc_host_open(&(FcHostConfig){.size = sizeof(FcHostConfig), .file = argv[1], .game = "visits"}, &host));
    checked(fc_host_stop_on_signals(host));
    checked(fc_host_server(host, &server));
    checked(fc_host_join_address(host, &address));
    printf("join address: %s\n", address);
    fflush(stdout);

    FcBytes saved;
    uint32_t visits = 0;
    checked(fc_host_game_data(host, &saved));
    if (saved.length == sizeof visits) memcpy(&visits, saved.data, sizeof visits);

    FcHostStatus status = {.size = sizeof status};
    FcServerEvent event = {.size = sizeof event};
    size_t cars = 0;
    while (checked(fc_host_status(host, &status)) == FC_OK && !status.is_stopping) {
        checked(fc_host_wait(host));
        do {
            while (checked(fc_host_poll_event(host, &event)) == FC_OK) {
                if (event.sort == FC_SERVER_MATCH_STARTED) cars = 0;
                if (event.sort == FC_SERVER_LEFT && event.entity) fc_server_remove(server, event.entity);
                if (event.sort != FC_SERVER_JOINED) continue;
                give_car(server, event.client, cars++ % 8);
                visits += !event.is_again;
                checked(fc_host_set_game_data(host, (const uint8_t *)&visits, sizeof visits));
            }
        } while (checked(fc_host_tick(host)) == FC_OK);
    }
    printf("visits: %u\n", visits);
    checked(fc_host_close(host));
    return 0;
}
