#nullable enable
using System;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>An event, with its text and bytes copied. <c>Raw</c> has its numbers, and pointers that last only until the next poll.</summary>
    public sealed record ServerEvent(
        FcServerEventSort Sort, ulong Client, string? Name, string? Vehicle, string? Token, string? Account,
        string? Reason, byte[] Bytes, FcServerEvent Raw);

    /// <summary>The one true world. Each span that it gives lasts until the next of its sort.</summary>
    public sealed unsafe partial class Server : IDisposable
    {
        public const ulong LocalClient = ulong.MaxValue;

        private readonly Buffer<FcEntity> entities = new();
        private readonly Buffer<FcWheelForces> wheelForces = new();
        private readonly Buffer<FcHappening> happenings = new();

        public FcServer Handle { get; }

        public Server(Setting setting, double now, FcServerConfig config = default)
        {
            FcServer handle;
            config.size = (uint)sizeof(FcServerConfig);
            Api.fc_server_create(setting.Handle, &config, now, &handle).Check();
            Handle = handle;
        }

        internal Server(FcServer hosts) => Handle = hosts;

        public FcServerStatus Status
        {
            get
            {
                var status = Sized<FcServerStatus>();
                Api.fc_server_status(Handle, &status).Check();
                return status;
            }
        }

        /// <summary>Begins a new match with nobody disconnected. Each player joins again once they have the level.</summary>
        public void ChangeLevel(Setting setting, double now) => Api.fc_server_change_level(Handle, setting.Handle, now).Check();

        /// <summary>Steps one tick if one is due, and says whether it did.</summary>
        public bool Tick(double now) => Api.fc_server_tick(Handle, now).Check();

        /// <summary>Carries packets both ways for a client in this process. Call it after the client's update.</summary>
        public void Exchange(Client client, double now, ulong id = LocalClient) =>
            Api.fc_server_exchange(Handle, id, client.Handle, now).Check();

        public ServerEvent? PollEvent()
        {
            var raw = Sized<FcServerEvent>();
            if (!Api.fc_server_poll_event(Handle, &raw).Check()) return null;
            return new(raw.sort, raw.client, Text(raw.name), Text(raw.vehicle), Text(raw.token), Text(raw.account),
                Text(raw.reason), raw.bytes.ToArray(), raw);
        }

        public void Accept(ulong client, string? account = null)
        {
            fixed (byte* text = Utf8(account)) Api.fc_server_accept(Handle, client, text).Check();
        }

        public void Disconnect(ulong client, string reason)
        {
            fixed (byte* text = Utf8(reason)) Api.fc_server_disconnect(Handle, client, text).Check();
        }

        public ulong Spawn(ushort kind, FcBody body, bool isAsleep = false)
        {
            ulong entity;
            Api.fc_server_spawn(Handle, kind, &body, isAsleep, &entity).Check();
            return entity;
        }

        public void Remove(ulong entity) => Api.fc_server_remove(Handle, entity).Check();

        public void Seat(ulong client, ulong entity, byte index = 0) =>
            Api.fc_server_seat(Handle, client, new FcSeat { entity = entity, index = index }).Check();

        public ReadOnlySpan<FcEntity> Entities(bool onlyAwake = false) => entities.Fill(Handle, onlyAwake ? 1UL : 0,
            static (server, flag, items, room, count) => Api.fc_server_entities(server, flag != 0, items, room, count));

        /// <summary>Starts or stops measuring the forces on an entity's wheels.</summary>
        public void RequestTelemetry(ulong entity, bool isWanted = true) => Api.fc_server_request_telemetry(Handle, entity, isWanted).Check();

        /// <summary>The steering torque, or null if nothing was measured.</summary>
        public FcForces? Forces(ulong entity)
        {
            var forces = Sized<FcForces>();
            return Api.fc_server_forces(Handle, entity, &forces).Check() ? forces : null;
        }

        public ReadOnlySpan<FcWheelForces> WheelForces(ulong entity) => wheelForces.Fill(Handle, entity,
            static (server, id, items, room, count) => Api.fc_server_wheel_forces(server, id, items, room, count));

        public void Send(ulong client, ReadOnlySpan<byte> message)
        {
            fixed (byte* data = message) Api.fc_server_send(Handle, client, data, (nuint)message.Length).Check();
        }

        /// <summary>What happened in the last tick, such as who took a pickup.</summary>
        public ReadOnlySpan<FcHappening> Happenings() => happenings.Fill(Handle, 0,
            static (server, _, items, room, count) => Api.fc_server_happenings(server, items, room, count));

        public void StartRecording(double betweenKeyframes = 5) => Api.fc_server_start_recording(Handle, betweenKeyframes).Check();

        /// <summary>The bytes that are ready to add to the recording's file, or with <c>stops</c>, all the rest.</summary>
        public byte[] TakeRecording(bool stops = false)
        {
            FcBytes bytes;
            Api.fc_server_take_recording(Handle, stops, &bytes).Check();
            return bytes.ToArray();
        }

        public void Dispose() => Api.fc_server_destroy(Handle);
    }
}
