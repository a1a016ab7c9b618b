// A host with real clients on loopback. It needs `tokens.pem`, and tokens for one account in `c-1.jwt` to `c-3.jwt`.

#include <signal.h>

#include "../../examples/thruster.h"
#include "game.h"

#define UNTIL(session, condition) \
    for (double until = (session)->now + 120; !(condition); frame(session)) CHECK((session)->now < until && #condition)

typedef struct {
    FcModels models;
    FcHost host;
    FcServer server;
    FcNetwork network;
    FcSocket socket;
    FcClient client;
    double now;
    int server_counts[32], client_counts[32];
    FcServerEvent server_events[32];
    char reason[256];
} Session;

static FcSetting field(FcModels models, const char *name) {
    static const float flat[4];
    FcBuilder builder;
    OK(fc_builder_create(&TAGGED(FcBuilderConfig, .models = models, .level_name = name), &builder));
    OK(fc_builder_add_heights(builder, &TAGGED(FcHeights, .position = {-50, 0, -50}, .cell = 100, .columns = 2, .rows = 2, .heights = flat)));
    OK(fc_builder_add_preset(builder, "crate"));
    OK(fc_builder_parse_kind(builder, "flier",
        "extends = 'hatchback'\n[[body.parts]]\nname = 'jet'\nbehaviour = 'thruster'\nsettings = { at_m = [0, 0.6, 0], thrust_g = 1.5 }"));
    return build(builder);
}

static Session *open_session(void) {
    Session *session = calloc(1, sizeof *session);
    OK(fc_models_create(&session->models));
    OK(add_thruster(session->models));
    FcSetting levels[] = {field(session->models, "north"), field(session->models, "south")};
    FcHostConfig config = TAGGED(FcHostConfig, .file = "host.toml", .game = "tests", .is_quiet = 1, .models = session->models,
                                 .kinds = levels[0], .levels = levels, .level_count = 2);
    OK(fc_host_open(&config, &session->host));
    OK(fc_setting_destroy(levels[0]));
    OK(fc_setting_destroy(levels[1]));
    OK(fc_host_server(session->host, &session->server));
    OK(fc_network_create(&session->network));
    return session;
}

static void hang_up(Session *session) {
    if (!session->client.id) return;
    OK(fc_socket_close(session->socket));
    OK(fc_client_destroy(session->client));
}

static void close_session(Session *session) {
    OK(fc_host_close(session->host));
    FAILS(fc_server_repair(session->server, 1), FC_ERROR_HANDLE, "no server");
    hang_up(session);
    OK(fc_network_destroy(session->network));
    OK(fc_models_destroy(session->models));
    free(session);
}

static void dial(Session *session, const char *token_file) {
    char token[4096] = "";
    FILE *file = token_file ? fopen(token_file, "r") : NULL;
    CHECK(!token_file || (file && fscanf(file, "%4095s", token) == 1 && !fclose(file)));
    FcName address;
    hang_up(session);
    memset(session->client_counts, 0, sizeof session->client_counts);
    OK(fc_host_join_address(session->host, &address));
    OK(fc_network_now(session->network, &session->now));
    FcClientConfig config = TAGGED(FcClientConfig, .models = session->models, .token = token_file ? token : NULL);
    OK(fc_client_create(&config, session->now, &session->client));
    OK(fc_socket_connect(session->network, &TAGGED(FcSocketConfig, .address = address), &session->socket));
}

static void rules(Session *session) {
    FcServerEvent event = {.size = sizeof event};
    while (fc_host_poll_event(session->host, &event) == FC_OK) {
        session->server_events[event.sort] = event, session->server_counts[event.sort]++;
        if (event.sort != FC_SERVER_JOINED) continue;
        FcSetting setting;
        uint64_t flier;
        OK(fc_server_setting(session->server, &setting));
        OK(fc_server_spawn(session->server, kind(setting, "flier"), &(FcBody){.position.y = 1, .rotation = UPRIGHT}, false, &flier));
        OK(fc_server_seat(session->server, event.client, (FcSeat){flier, 0}));
        OK(fc_setting_destroy(setting));
    }
}

static void frame(Session *session) {
    OK(fc_host_wait(session->host));
    // A few ticks at most, so that the client has its turn however slow the machine is.
    for (int ticks = 0; ticks < 4 && fc_host_tick(session->host) == FC_OK; ticks++) rules(session);
    rules(session);
    FcInput input = {0};
    OK(fc_socket_pump(session->socket, session->client));
    OK(fc_network_now(session->network, &session->now));
    CHECK(fc_client_set_control(session->client, "jet.power", 1, &input) >= FC_OK);
    OK(fc_client_update(session->client, session->now, input));
    OK(fc_socket_pump(session->socket, session->client));
    FcClientEvent event = {.size = sizeof event};
    while (fc_client_poll_event(session->client, &event) == FC_OK) {
        session->client_counts[event.sort]++;
        if (event.reason) snprintf(session->reason, sizeof session->reason, "%s", event.reason);
    }
}

static uint64_t own(Session *session) {
    FcClientStatus status = {.size = sizeof status};
    OK(fc_client_status(session->client, &status));
    return status.seat.entity;
}

static bool is_flying(Session *session) {
    FcEntity flier = {.size = sizeof flier};
    return fc_server_entity(session->server, own(session), &flier) == FC_OK && flier.body.position.y > 2;
}

static FcHostStatus host_status(Session *session) {
    FcHostStatus status = {.size = sizeof status};
    OK(fc_host_status(session->host, &status));
    return status;
}

static void is_refused(Session *session, const char *token_file, const char *words) {
    dial(session, token_file);
    UNTIL(session, session->client_counts[FC_CLIENT_DISCONNECTED]);
    CHECK(strstr(session->reason, words) && !session->server_counts[FC_SERVER_JOINED]);
}

void a_host_takes_tokens_changes_level_and_carries_on_from_its_save(void) {
    write_file("host.toml", "listen = '127.0.0.1:0'\nidentity = 'identity.pem'\ntoken_key = 'tokens.pem'\nsave = 'c.save'\n"
                            "rotation = ['north', 'south']\n[settings]\nlaps = 3\n");
    Session *session = open_session();
    const char *settings;
    FcName levels[3];
    size_t count;
    OK(fc_host_settings(session->host, &settings));
    OK(fc_host_levels(session->host, levels, 3, &count));
    CHECK(!strcmp(settings, "{\"laps\":3}") && count == 2 && !strcmp(levels[1], "south"));
    is_refused(session, NULL, "token");
    CHECK(session->server_counts[FC_SERVER_MATCH_STARTED] == 1 && !session->server_events[FC_SERVER_MATCH_STARTED].is_resumed);

    dial(session, "c-1.jwt");
    UNTIL(session, is_flying(session));
    FAILS(fc_host_change_level(session->host, "west"), FC_ERROR_REFUSED, "west");
    OK(fc_host_change_level(session->host, NULL));
    UNTIL(session, session->client_counts[FC_CLIENT_JOINED] == 2 && is_flying(session));
    CHECK(session->server_counts[FC_SERVER_MATCH_STARTED] == 2 && session->server_events[FC_SERVER_JOINED].is_again);
    CHECK(session->client_counts[FC_CLIENT_LEVEL_CHANGING] == 1 && !session->client_counts[FC_CLIENT_DISCONNECTED]);

    uint64_t flier = own(session);
    OK(fc_host_set_game_data(session->host, (const uint8_t *)"score", 5));
    OK(fc_host_stop_on_signals(session->host));
    CHECK(!host_status(session).is_stopping && !raise(SIGTERM) && host_status(session).is_stopping);
    close_session(session);

    session = open_session();
    FcBytes data;
    OK(fc_host_game_data(session->host, &data));
    CHECK(data.length == 5 && !memcmp(data.data, "score", 5) && !strcmp(host_status(session).level, "south"));
    is_refused(session, "c-1.jwt", "used");
    CHECK(session->server_events[FC_SERVER_MATCH_STARTED].is_resumed);
    dial(session, "c-2.jwt");
    UNTIL(session, own(session));
    CHECK(own(session) == flier && session->server_counts[FC_SERVER_RETURNED] == 1);

    OK(fc_client_disconnect_keeping_seat(session->client, "changing networks"));
    UNTIL(session, session->server_counts[FC_SERVER_AWAY] == 2);
    dial(session, "c-3.jwt");
    UNTIL(session, own(session) == flier);
    OK(fc_client_disconnect(session->client, "bored"));
    UNTIL(session, session->server_counts[FC_SERVER_LEFT]);
    CHECK(session->server_counts[FC_SERVER_AWAY] == 2);
    close_session(session);
}

FcHost plain_host(void) {
    FcHost host;
    FcSetting level = build(yard((FcModels){0}));
    write_file("plain.toml", "listen = '127.0.0.1:0'\nidentity = 'identity.pem'\n");
    OK(fc_host_open(&TAGGED(FcHostConfig, .file = "plain.toml", .game = "tests", .is_quiet = 1, .kinds = level, .levels = &level, .level_count = 1), &host));
    OK(fc_setting_destroy(level));
    return host;
}

void a_hosts_server_refuses_what_the_host_does_itself(void) {
    FcHost host = plain_host(), other;
    FcServer server;
    FcSetting setting;
    FcBytes bytes;
    FcName address;
    FcNetwork network;
    FcListener listener;
    OK(fc_host_server(host, &server));
    OK(fc_server_setting(server, &setting));
    OK(fc_network_create(&network));
    OK(fc_listener_open(network, &TAGGED(FcListenerConfig, .address = "127.0.0.1:0"), &listener));
    FAILS(fc_listener_pump(listener, server), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_handle(server, &TAGGED(FcPacket), 0), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_poll_packet(server, &TAGGED(FcPacket)), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_tick(server, 0), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_change_level(server, setting, 0), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_start_recording(server, 5), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_take_recording(server, true, &bytes), FC_ERROR_REFUSED, "host");
    FAILS(fc_server_destroy(server), FC_ERROR_REFUSED, "host");
    FAILS(fc_host_tick((FcHost){server.id}), FC_ERROR_HANDLE, "no host");
    CHECK(fc_host_metrics_address(host, &address) == FC_NONE);

    // A player in the same process.
    FcClient client;
    FcServerEvent event = {.size = sizeof event};
    OK(fc_client_create(&TAGGED(FcClientConfig), 0, &client));
    FAILS(fc_server_exchange(server, 1, client, 0), FC_ERROR_ARGUMENT, "FC_LOCAL_CLIENT");
    for (double now = 0; event.sort != FC_SERVER_JOINED;) {
        OK(fc_host_wait(host));
        OK(fc_network_now(network, &now));
        OK(fc_client_update(client, now, (FcInput){0}));
        OK(fc_server_exchange(server, FC_LOCAL_CLIENT, client, now));
        CHECK(now < 120 && fc_host_tick(host) >= FC_OK && fc_host_poll_event(host, &event) >= FC_OK);
    }
    CHECK(event.client == FC_LOCAL_CLIENT);
    OK(fc_host_stop(host));
    OK(fc_host_wait(host));
    CHECK(fc_host_tick(host) == FC_NONE);

    write_file("wrong-host.toml", "lisen = 1\n");
    FAILS(fc_host_open(&TAGGED(FcHostConfig, .file = "wrong-host.toml", .game = "tests"), &other), FC_ERROR_FILE, "wrong-host.toml:1");
    OK(fc_client_destroy(client));
    OK(fc_listener_close(listener));
    OK(fc_network_destroy(network));
    OK(fc_setting_destroy(setting));
    OK(fc_host_close(host));
}
