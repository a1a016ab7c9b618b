#nullable enable
using System;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>An event, with its text and bytes copied. <c>Raw</c> has its numbers, and pointers that last only until the next poll.</summary>
    public sealed record ClientEvent(FcClientEventSort Sort, string? Reason, byte[] Bytes, FcClientEvent Raw)
    {
        /// <summary>For <c>FcClientPropertyChanged</c>.</summary>
        public Property? Property { get; init; }
    }

    /// <summary>What can be drawn: a client or a playback. Each span that it gives lasts until the next of its sort.</summary>
    public abstract unsafe class ViewSource
    {
        private readonly Buffer<FcEntity> entities = new();
        private readonly Buffer<FcWheelForces> wheelForces = new();
        private readonly Buffer<FcWheel> wheels = new();
        private readonly Buffer<FcHappening> happenings = new();
        private readonly Buffer<FcScheduled> coming = new();
        private readonly Buffer<FcSeated> seated = new();
        private readonly Buffer<FcProperty> properties = new();

        public FcClient Handle { get; private protected set; }

        public ClientEvent? PollEvent()
        {
            var raw = Sized<FcClientEvent>();
            if (!Api.fc_client_poll_event(Handle, &raw).Check()) return null;
            var property = raw.sort == FcClientEventSort.FcClientPropertyChanged ? Property.Of(raw.property) : null;
            return new(raw.sort, Text(raw.reason), raw.bytes.ToArray(), raw) { Property = property };
        }

        public ReadOnlySpan<FcEntity> Entities(bool onlyMoving = false) => entities.Fill(Handle, onlyMoving ? 1UL : 0,
            static (client, flag, items, room, count) => Api.fc_view_entities(client, flag != 0, items, room, count));

        public ReadOnlySpan<FcWheel> Wheels(ulong entity) => wheels.Fill(Handle, entity,
            static (client, id, items, room, count) => Api.fc_view_wheels(client, id, items, room, count));

        /// <summary>Impacts, shots and the like, each in one frame only.</summary>
        public ReadOnlySpan<FcHappening> Happenings() => happenings.Fill(Handle, 0,
            static (client, _, items, room, count) => Api.fc_view_happenings(client, items, room, count));

        public FcSignals Signals(ulong entity)
        {
            var signals = Sized<FcSignals>();
            Api.fc_view_signals(Handle, entity, &signals).Check();
            return signals;
        }

        /// <summary>Starts or stops measuring the forces on an entity's wheels.</summary>
        public void RequestTelemetry(ulong entity, bool isWanted = true) => Api.fc_client_request_telemetry(Handle, entity, isWanted).Check();

        /// <summary>The steering torque, or null if nothing was measured.</summary>
        public FcForces? Forces(ulong entity)
        {
            var forces = Sized<FcForces>();
            return Api.fc_client_forces(Handle, entity, &forces).Check() ? forces : null;
        }

        public ReadOnlySpan<FcWheelForces> WheelForces(ulong entity) => wheelForces.Fill(Handle, entity,
            static (client, id, items, room, count) => Api.fc_client_wheel_forces(client, id, items, room, count));

        /// <summary>What the player sits in or walks as, or what a playback follows.</summary>
        public FcEntity? Own()
        {
            var entity = Sized<FcEntity>();
            return Api.fc_view_own(Handle, &entity).Check() ? entity : null;
        }

        /// <summary>One field of an entity's state, such as <c>boost.charge</c>.</summary>
        public double Field(ulong entity, string name)
        {
            double value;
            fixed (byte* text = Utf8(name)) Api.fc_view_field(Handle, entity, text, &value).Check();
            return value;
        }

        public ReadOnlySpan<FcSeated> Seated() => seated.Fill(Handle, 0,
            static (client, _, items, room, count) => Api.fc_client_seated(client, items, room, count));

        /// <summary>The weather, the start signal and the game's values.</summary>
        public FcConditions Conditions()
        {
            var conditions = Sized<FcConditions>();
            Api.fc_client_conditions(Handle, &conditions).Check();
            return conditions;
        }

        /// <summary>The scheduled changes to the conditions, each with the seconds until the viewer reaches it.</summary>
        public ReadOnlySpan<FcScheduled> Coming() => coming.Fill(Handle, 0,
            static (client, _, items, room, count) => Api.fc_client_coming(client, items, room, count));

        /// <summary>The air at a point, with the present wind.</summary>
        public FcAir Air(FcPoint point)
        {
            var air = Sized<FcAir>();
            Api.fc_client_air(Handle, point, &air).Check();
            return air;
        }

        /// <summary>One property's value, or null.</summary>
        public object? GetProperty(FcOwner owner, string name)
        {
            var raw = Sized<FcProperty>();
            fixed (byte* text = Utf8(name)) return Api.fc_client_property(Handle, owner, text, &raw).Check() ? Property.Of(raw).Value : null;
        }

        /// <summary>Those that have an owner and a name. Either may be left out.</summary>
        public Property[] Properties(FcOwner? owner = null, string? name = null) => Property.Of(properties.Fill(Handle, 0,
            (client, _, items, room, count) =>
            {
                var only = owner.GetValueOrDefault();
                fixed (byte* text = Utf8(name)) return Api.fc_client_properties(client, owner is null ? null : &only, text, items, room, count);
            }));

        /// <summary>The level's zones, in the order of their numbers. A hull's points are left out.</summary>
        public FcZone[] Zones()
        {
            FcLevel level;
            Api.fc_client_level(Handle, &level).Check();
            var zones = new Buffer<FcZone>().Fill(level, 0, static (from, _, items, room, count) => Api.fc_level_zones(from, items, room, count)).ToArray();
            Api.fc_level_destroy(level);
            foreach (ref var zone in zones.AsSpan())
            {
                zone.shape.points = null;
                zone.shape.point_count = 0;
            }
            return zones;
        }
    }
}
