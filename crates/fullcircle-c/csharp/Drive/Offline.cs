using Fullcircle;
using Fullcircle.Native;

// A server and a client in one process, on a terrain and a wall in Unity's axes.
static class Offline
{
    public static bool Play()
    {
        using var builder = new SettingBuilder();
        builder.AddHeights(Axes.Unity, new FcPoint { x = -20, z = -20 }, 10, new float[9, 5]);
        FcVec3[] wall = [new() { x = -20, z = 30 }, new() { x = 20, z = 30 }, new() { y = 20, z = 30 }];
        builder.AddMesh(Axes.Unity, wall, [0, 1, 2]);
        builder.AddKind("light", "extends = 'hatchback'\nbody.mass_kg = 900\nsteering.fine = true");
        using var setting = builder.Build();
        using var server = new Server(setting, 0);
        using var client = new Client(0, name: "Zoë");

        var start = new FcBody { position = new() { y = 0.6 }, rotation = new() { w = 1 } }.FromEngine(Axes.Unity);
        var (greeting, hardestBlow) = ("", 0f);
        for (var now = 0.0; now < 8; now += 1.0 / 60)
        {
            client.SetControl("throttle", 1);
            client.SetSteering(0.001f);
            if (client.Status.seat.entity is var own and not 0 && client.Entities().Length > 0) client.RequestTelemetry(own);
            client.Update(now);
            server.Exchange(client, now);
            while (server.PollEvent() is { } news)
            {
                if (news.Sort != FcServerEventSort.FcServerJoined) continue;
                server.Seat(news.Client, server.Spawn(setting.KindNamed("light"), start));
                server.Send(news.Client, System.Text.Encoding.UTF8.GetBytes($"welcome, {news.Name}"));
            }
            while (server.Tick(now)) { }
            while (client.PollEvent() is { } news) greeting += System.Text.Encoding.UTF8.GetString(news.Bytes);
            foreach (var happening in client.Happenings()) hardestBlow = Math.Max(hardestBlow, happening.speed);
        }

        var car = server.Entities()[0];
        var (name, ahead) = (setting.Kind(car.kind).name.Text(), car.body.ToEngine(Axes.Unity).position.z);
        Console.WriteLine($"{greeting}: the {name} car met the wall at {hardestBlow:F1} m/s, and is {ahead:F1} m along Z");
        return greeting == "welcome, Zoë" && hardestBlow > 5 && ahead is > 25 and < 30 && client.Wheels(car.id).Length == 4
            && client.WheelForces(car.id)[3].load > 1000 && client.Forces(car.id) is not null && server.Forces(car.id) is null;
    }
}
