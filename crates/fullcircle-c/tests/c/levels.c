#include <stddef.h>

#include "game.h"

static const FcModels BUILT_IN;

static FcBuilder bare(void) {
    FcBuilder builder;
    OK(fc_builder_create(&TAGGED(FcBuilderConfig), &builder));
    OK(fc_builder_add_preset(builder, "boat"));
    return builder;
}

static FcGround ground(FcLevel level, FcPoint above) {
    FcGround found = {.size = sizeof found};
    OK(fc_level_ground(level, above, 100, &found));
    return found;
}

void a_terrain_lies_where_each_engine_has_it(void) {
    enum { COLUMNS = 4, ROWS = 3 };
    for (uint32_t axes = FC_AXES_OWN; axes <= FC_AXES_UNREAL; axes++) {
        double unit = axes == FC_AXES_UNREAL ? 100 : 1;
        float heights[ROWS][COLUMNS];
        uint8_t surfaces[ROWS][COLUMNS];
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                heights[row][column] = (float)((column + 0.25 * row) * unit);
                surfaces[row][column] = (column + 2 * row) % 4;
            }
        }
        FcHeights grid = TAGGED(FcHeights, .axes = axes, .position = {10 * unit, 20 * unit, 30 * unit}, .cell = 2 * unit,
                                .columns = COLUMNS, .rows = ROWS, .heights = heights[0], .surfaces = surfaces[0]);
        FcBuilder builder = bare();
        OK(fc_builder_add_heights(builder, &grid));
        FcSetting setting = build(builder);
        FcLevel level;
        OK(fc_setting_level(setting, &level));
        for (int row = 0; row < ROWS - 1; row++) {
            for (int column = 0; column < COLUMNS - 1; column++) {
                double along = (column + 0.3) * 2, across = (row + 0.4) * 2, up = along / 2 + across / 8;
                FcPoint wanted = axes == FC_AXES_UNREAL ? (FcPoint){1000 + 100 * along, 2000 + 100 * across, 3000 + 100 * up}
                                                        : (FcPoint){10 + along, 20 + up, 30 + across};
                OK(fc_point_from_engine(axes, &wanted));
                FcGround found = ground(level, (FcPoint){wanted.x, 80, wanted.z});
                NEAR(found.position.y, wanted.y, 0.002);
                CHECK(found.surface == surfaces[row][column]);
            }
        }
        FcTriangle triangles[16] = {{.size = sizeof triangles[0]}};
        FcPoint anchor;
        size_t count;
        OK(fc_level_triangles(level, 0, &anchor, triangles, 16, &count));
        CHECK(count == 2 * (ROWS - 1) * (COLUMNS - 1));
        while (count--) {
            FcVec3 a = triangles[count].a, b = triangles[count].b, c = triangles[count].c;
            FcGround found = ground(level, (FcPoint){anchor.x + (a.x + b.x + c.x) / 3, 80, anchor.z + (a.z + b.z + c.z) / 3});
            NEAR(found.position.y, anchor.y + (a.y + b.y + c.y) / 3, 0.002);
            CHECK(found.surface == triangles[count].surface && (b.z - a.z) * (c.x - a.x) > (b.x - a.x) * (c.z - a.z));
        }
        OK(fc_level_destroy(level));
        OK(fc_setting_destroy(setting));
    }
}

void meshes_pieces_and_water_are_met_drawn_and_edited(void) {
    FcBuilder builder = yard(BUILT_IN);
    uint8_t ice;
    uint32_t roof, wall;
    OK(fc_builder_add_surface(builder, &TAGGED(FcSurface, .name = "ice", .grip = 0.1f, .bump_spacing = 1), &ice));
    FcMesh mesh = TAGGED(FcMesh, .axes = FC_AXES_UNREAL, .position = {1000, 0, 500}, .surface = ice, .vertex_count = 3,
                         .vertices = (FcVec3[]){{0, 0, 0}, {400, 0, 0}, {0, 800, 0}}, .index_count = 3,
                         .indices = (uint32_t[]){0, 1, 2});
    OK(fc_builder_add_mesh(builder, &mesh, &roof));
    // A third of a turn about the diagonal, which lays its width along Y.
    FcShape slab = TAGGED(FcShape, .extent = {8, 2, -1}, .position = {30, 0, 0}, .rotation = {0.5f, 0.5f, 0.5f, 0.5f});
    OK(fc_builder_add_piece(builder, &slab, FC_SURFACE_HARD, &wall));
    OK(fc_builder_add_water(builder, &TAGGED(FcWater, .lowest = {50, -1, 90}, .highest = {90, 3, 50}, .current = {1, 0, 2})));
    OK(fc_builder_add_start(builder, FC_START_LAND, (FcPoint){-20, 0, 0}, 1.5707964f));
    OK(fc_builder_place_prop(builder, "crate", (FcPoint){-40, 0.5, 0}, UPRIGHT));
    Game *game = join(builder, BUILT_IN);

    FcBody start;
    FcWater lake = {.size = sizeof lake};
    FcName surfaces[8];
    size_t count;
    OK(fc_setting_waters(game->setting, &lake, 1, &count));
    OK(fc_setting_surfaces(game->setting, surfaces, 8, &count));
    CHECK(lake.lowest.z == 50 && lake.highest.z == 90 && !strcmp(surfaces[ice], "ice"));
    OK(fc_kind_start(game->setting, 0, 0, &start));
    NEAR(fc_rotate(start.rotation, (FcVec3){0, 0, -1}).x, -1, 1e-5);
    CHECK(fc_kind_start(game->setting, 0, 1, &start) == FC_NONE && real(game, 1).is_asleep);
    FcLevel before, after;
    OK(fc_client_level(game->client, &before));
    FcGround water = {.size = sizeof water}, on_roof = ground(before, (FcPoint){6, 9, -10.5});
    NEAR(on_roof.position.y, 5, 1e-4);
    NEAR(ground(before, (FcPoint){30, 9, 0.8}).position.y, 4, 1e-3);
    NEAR(ground(before, (FcPoint){30.8, 9, 0}).position.y, 0, 1e-3);
    OK(fc_level_water(before, (FcPoint){60, 1, 60}, 0, &water));
    CHECK(on_roof.surface == ice && water.position.y == 3 && water.velocity.z == 2);

    OK(fc_server_remove_mesh(game->server, roof));
    OK(fc_server_remove_piece(game->server, wall));
    OK(fc_server_edit_terrain(game->server, FC_TERRAIN_DIG_TO, (FcPoint){100, 0, -100}, 50, -2));
    play(game, 1);
    OK(fc_client_level(game->client, &after));
    NEAR(ground(after, (FcPoint){6, 9, -10.5}).position.y + ground(after, (FcPoint){30, 9, 0}).position.y, 0, 1e-3);
    NEAR(ground(after, (FcPoint){100, 9, -100}).position.y, -2, 1e-3);
    size_t changed, unchanged;
    OK(fc_level_new_tiles(after, before, NULL, 0, &changed));
    OK(fc_level_new_tiles(after, after, NULL, 0, &unchanged));
    CHECK(changed >= 2 && unchanged == 0 && status(game).level_revision == 3);
    OK(fc_level_destroy(before));
    OK(fc_level_destroy(after));
    close_game(game);
}

void what_falls_below_the_floor_leaves_the_world(void) {
    FcBuilder builder = yard(BUILT_IN);
    FAILS(fc_builder_set_floor(builder, NAN), FC_ERROR_DEFINITION, "floor_m");
    OK(fc_builder_set_floor(builder, -30));
    Game *game = join(builder, BUILT_IN);
    FcLevel level;
    double floor;
    OK(fc_server_level(game->server, &level));
    OK(fc_level_floor(level, &floor));
    OK(fc_level_destroy(level));
    CHECK(floor == -30);

    uint64_t car = stand(game, "hatchback", 300, 0);
    sit(game, car);
    play(game, 3);
    FcServerEvent fell = game->server_events[FC_SERVER_FELL], unseated = game->server_events[FC_SERVER_UNSEATED];
    CHECK(game->server_counts[FC_SERVER_FELL] == 1 && fell.entity == car && fell.kind == kind(game->setting, "hatchback"));
    NEAR(fell.body.position.y, -30.25, 0.25);
    CHECK(unseated.client == PLAYER && unseated.seat.entity == car && status(game).seat.entity == 0);
    close_game(game);
}

void files_are_read_and_their_faults_are_named(void) {
    FcBuilder builder = bare();
    FcSetting setting;
    write_file("loop.csv", "0,0,8,8\n100,0,8,8\n100,100,8,8\n");
    write_file("light.toml", "extends = 'roadster'\nbody.mass_kg = 800");
    write_file("wrong.toml", "extends = 'roadster'\nbody.mas_kg = 800");
    FAILS(fc_builder_load_kind(builder, "wrong.toml"), FC_ERROR_FILE, "wrong.toml:2");
    FAILS(fc_builder_load_level(builder, "missing.glb"), FC_ERROR_FILE, "missing.glb");
    FAILS(fc_builder_add_preset(builder, "tractor"), FC_ERROR_NOT_FOUND, "hatchback");
    uint32_t number;
    FcMesh torn = TAGGED(FcMesh, .indices = (uint32_t[]){0, 1, 9}, .index_count = 3, .vertices = (FcVec3[3]){{0, 0, 0}}, .vertex_count = 3);
    FAILS(fc_builder_add_mesh(builder, &torn, &number), FC_ERROR_DEFINITION, "meshes");
    OK(fc_builder_build(builder, &setting));
    OK(fc_setting_destroy(setting));

    OK(fc_builder_load_level(builder, "loop.csv"));
    OK(fc_builder_load_kind(builder, "light.toml"));
    setting = build(builder);
    FcKind light = {.size = sizeof light};
    FcSettingInfo info = {.size = sizeof info};
    OK(fc_kind_info(setting, kind(setting, "light"), &light));
    OK(fc_setting_info(setting, &info));
    CHECK(light.mass == 800 && !strcmp(light.model, "car") && info.kind_count == 2 && info.tick_rate == 60);

    Game *game = open_game(setting, TAGGED(FcServerConfig), TAGGED(FcClientConfig, .installed = setting));
    play(game, 1);
    CHECK(status(game).is_joined && status(game).level_bytes == 0);
    close_game(game);
}

void a_kind_lists_what_it_is_made_of(void) {
    FcBuilder builder = yard(BUILT_IN);
    OK(fc_builder_add_preset(builder, "tank"));
    FcSetting setting = build(builder);
    static FcField fields[256] = {{.size = sizeof fields[0]}};
    FcSeatInfo seats[4] = {{.size = sizeof seats[0]}};
    FcControl control = {.size = sizeof control};
    FcName name;
    size_t count, gears = 0;
    OK(fc_kind_seats(setting, 0, seats, 4, &count));
    CHECK(count == 4 && !strcmp(seats[2].name, "rear left") && seats[2].position.x < 0);
    OK(fc_kind_couplings(setting, 0, &name, 1, &count));
    CHECK(count == 1 && !strcmp(name, "rope"));
    OK(fc_kind_parts(setting, kind(setting, "tank"), &name, 1, &count));
    OK(fc_kind_controls(setting, kind(setting, "tank"), 1, &control, 1, &count));
    CHECK(!strcmp(name, "gun") && !strcmp(control.name, "gun.heading") && control.sort == FC_CONTROL_ANGLE);
    OK(fc_kind_fields(setting, 0, fields, 256, &count));
    while (count--) gears += !strcmp(fields[count].name, "gear") && fields[count].min == -1 && fields[count].is_watched;
    OK(fc_kind_triangles(setting, kind(setting, "crate"), NULL, 0, &count));
    CHECK(gears == 1 && count == 12);
    OK(fc_setting_destroy(setting));
}
