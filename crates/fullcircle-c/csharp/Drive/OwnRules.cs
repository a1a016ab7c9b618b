using Fullcircle;
using Fullcircle.Native;

// A start signal, a boost pad and a score, and then the same match as a replay and a ghost.
static class OwnRules
{
    public static bool Play()
    {
        using var builder = new SettingBuilder();
        builder.AddHeights(Axes.Own, new FcPoint { x = -100, z = -100 }, 50, new float[5, 5]);
        builder.AddPreset("hatchback");
        var pad = new FcShape { position = new() { z = -6 }, rotation = new() { w = 1 }, extent = new() { x = 4, y = 1, z = 4 } };
        builder.AddZone("pad", new FcZone { shape = pad, boost_acceleration = 30, boost_speed = 20 });
        using var setting = builder.Build();
        using var server = new Server(setting, 0);
        using var client = new Client(0, name: "Zoë");

        var car = server.Spawn(0, new FcBody { position = new() { y = 0.6 }, rotation = new() { w = 1 } });
        server.StartRecording();
        server.ChangeKind(car, server.AddKind("light", "extends = 'hatchback'\nbody.mass_kg = 900"));
        server.SetProperty(Owner.Match, "phase", "racing");
        server.SetProperty(Owner.Match, "secret", new byte[] { 1, 2 }, Audience.Only());
        server.Schedule(1, Scheduled.Hold(true));
        server.Schedule(90, Scheduled.Hold(false));
        server.Schedule(server.Status.tick + server.ScheduleLead(), Scheduled.Tuning(car, Tuning.Of(power: 1.5f)));
        var (sawCountdown, enteredZone, score) = (false, -1L, (object?)null);
        for (var now = 0.0; now < 4; now += 1.0 / 60)
        {
            client.SetControl("throttle", 1);
            client.Update(now);
            server.Exchange(client, now);
            while (server.PollEvent() is { } news)
            {
                if (news.Sort != FcServerEventSort.FcServerJoined) continue;
                server.Seat(news.Client, car);
                server.SetProperty(Owner.Player(news.Client), "score", 10, Audience.Owner);
            }
            while (server.Tick(now)) { }
            while (client.PollEvent() is { } news) score = news.Property is { Name: "score" } changed ? changed.Value : score;
            foreach (var happening in client.Happenings()) enteredZone = Math.Max(enteredZone, happening.zone);
            sawCountdown |= client.Coming() is [{ sort: Api.FC_SCHEDULED_HOLD, value: 0 }] && client.Conditions().is_held;
        }

        var there = server.Entities()[0].body.position.z;
        using var playback = new Playback(server.TakeRecording(stops: true));
        playback.Follow(car);
        playback.Seek(playback.Status.last_tick);
        using var lap = playback.TakeGhost(car, 90, playback.Status.last_tick);
        using var ghost = Ghost.Load(lap.Save());
        Console.WriteLine($"{playback.PlayerName(playback.Seated()[0].client)} scored {score}, and drove {-there:F1} m");
        return sawCountdown && enteredZone == 0 && client.Zones()[0].name.Text() == "pad" && score is 10L && there < -10
            && client.Properties(Owner.Match) is [{ Value: "racing" }] && server.Properties(name: "secret").Length == 1
            && playback.GetProperty(Owner.Match, "secret") is byte[] { Length: 2 } && playback.Own()?.body.position.z == there
            && playback.Field(car, "tuning.power") == 1.5 && ghost.Info.kind.Text() == "light"
            && ghost.Entity(client, 99).body.position.z == there && ghost.Wheels(client, 1).Length == 4;
    }
}
