// Joins a server, drives for a while, and says how its predictions fared.
//
//     drive ADDRESS SECONDS [POSES.csv]

#include <stdio.h>
#include <stdlib.h>

#include "fullcircle.h"

static FcResult checked(FcResult result) {
    if (result >= FC_OK) return result;
    fprintf(stderr, "%s\n", fc_last_error());
    exit(1);
}

// Returns whether the client is still connected.
static bool hear_news(FcClient client) {
    FcClientEvent event = {.size = sizeof event};
    while (checked(fc_client_poll_event(client, &event)) == FC_OK) {
        if (event.reason) fprintf(stderr, "%s\n", event.reason);
        if (event.sort == FC_CLIENT_DISCONNECTED) return false;
    }
    return true;
}

// Each tick as it was first predicted, to hold against `fullcircle serve --poses`.
static void write_poses(FILE *file, FcClient client, const FcClientStatus *status) {
    FcEntity own = {.size = sizeof own};
    for (uint64_t tick = status->tick + 1 - status->fresh_ticks; tick <= status->tick; tick++) {
        if (checked(fc_client_predicted(client, tick, &own)) == FC_NONE) continue;
        FcPoint at = own.body.position;
        fprintf(file, "%.0f,%llu,%.17g,%.17g,%.17g\n", own.tick, (unsigned long long)own.id, at.x, at.y, at.z);
    }
}

// An engine would pose its own models here.
static float draw(FcClient client, uint64_t own) {
    static FcEntity entities[1024] = {{.size = sizeof entities[0]}};
    size_t count;
    float own_speed = 0;
    checked(fc_view_entities(client, false, entities, 1024, &count));
    for (size_t index = 0; index < count && index < 1024; index++) {
        FcBody body = entities[index].body;
        checked(fc_body_to_engine(FC_AXES_UNITY, &body));
        FcVec3 nose = fc_rotate(body.rotation, (FcVec3){0, 0, 1});
        if (entities[index].id == own) own_speed = nose.x * body.velocity.x + nose.z * body.velocity.z;
    }
    return own_speed;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: drive ADDRESS SECONDS [POSES.csv]\n");
        return 2;
    }
    FILE *poses = argc > 3 ? fopen(argv[3], "w") : NULL;
    if (argc > 3 && !poses) {
        perror(argv[3]);
        return 2;
    }

    FcNetwork network;
    FcSocket socket;
    FcClient client;
    double now, seated_at = -1, seconds = atof(argv[2]);
    checked(fc_network_create(&network));
    checked(fc_network_now(network, &now));
    checked(fc_client_create(&(FcClientConfig){.size = sizeof(FcClientConfig), .name = "C"}, now, &client));
    checked(fc_socket_connect(network, &(FcSocketConfig){.size = sizeof(FcSocketConfig), .address = argv[1]}, &socket));

    FcClientStatus status = {.size = sizeof status};
    float top_speed = 0;
    bool is_connected = true;
    while (is_connected && (seated_at < 0 || now < seated_at + seconds)) {
        checked(fc_network_sleep_until(network, now + 1.0 / 60));
        checked(fc_socket_pump(socket, client));
        checked(fc_network_now(network, &now));

        // These do nothing until the server has given the client a seat.
        FcInput input = {0};
        checked(fc_client_set_control(client, "throttle", 0.6f, &input));
        checked(fc_client_set_control(client, "steer", 0.1f * fc_cos(2 * (float)(now - seated_at)), &input));
        checked(fc_client_update(client, now, input));
        checked(fc_socket_pump(socket, client));

        is_connected = hear_news(client);
        checked(fc_client_status(client, &status));
        if (seated_at < 0 && status.seat.entity) seated_at = now;
        if (poses) write_poses(poses, client, &status);
        float speed = draw(client, status.seat.entity);
        if (speed > top_speed) top_speed = speed;
    }
    printf("reached %.1f m/s, with %llu corrections, of which %llu were divergences\n", top_speed,
           (unsigned long long)status.corrections.total, (unsigned long long)status.corrections.divergence);

    checked(fc_socket_close(socket));
    checked(fc_client_destroy(client));
    checked(fc_network_destroy(network));
    if (poses) fclose(poses);
    return is_connected && top_speed > 1 && status.corrections.divergence == 0 ? 0 : 1;
}
