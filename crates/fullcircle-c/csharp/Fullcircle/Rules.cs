#nullable enable
using System;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>A change for <c>Server.Schedule</c>. It stays until it is changed again.</summary>
    public sealed record Scheduled(FcScheduled Raw, string? FieldName = null)
    {
        public static Scheduled Wind(FcWind wind) => new(new FcScheduled { sort = Api.FC_SCHEDULED_WIND, wind = wind });

        public static Scheduled Wetness(float wetness) => Of(Api.FC_SCHEDULED_WETNESS, 0, wetness);

        /// <summary>Whether every vehicle and character is held where it is. False is the start signal.</summary>
        public static Scheduled Hold(bool isHeld) => Of(Api.FC_SCHEDULED_HOLD, 0, isHeld ? 1 : 0);

        /// <summary>One of the game's own 16 numbers.</summary>
        public static Scheduled Value(byte index, float value) => new(new FcScheduled { sort = Api.FC_SCHEDULED_VALUE, index = index, value = value });

        public static Scheduled Tuning(ulong entity, FcTuning tuning) =>
            new(new FcScheduled { sort = Api.FC_SCHEDULED_TUNING, entity = entity, tuning = tuning });

        public static Scheduled Slipstream(ulong entity, float share) => Of(Api.FC_SCHEDULED_SLIPSTREAM, entity, share);

        public static Scheduled HoldEntity(ulong entity, bool isHeld) => Of(Api.FC_SCHEDULED_HOLD_ENTITY, entity, isHeld ? 1 : 0);

        public static Scheduled Field(ulong entity, string name, double value) => Of(Api.FC_SCHEDULED_FIELD, entity, value) with { FieldName = name };

        private static Scheduled Of(uint sort, ulong entity, double value) => new(new FcScheduled { sort = sort, entity = entity, value = value });
    }

    public static class Tuning
    {
        /// <summary>An upgrade or a handicap. What is left out is unchanged from the definition.</summary>
        public static FcTuning Of(float power = 1, float grip = 1, float drag = 1, float steering = 1, float braking = 1, float ballast = 0) =>
            new() { scales = new() { power = power, grip = grip, drag = drag, steering = steering, braking = braking }, ballast = ballast };
    }

    // What a game's rules tell clients.
    public sealed unsafe partial class Server
    {
        private readonly Buffer<FcProperty> properties = new();

        /// <summary>The value is a bool, a number, a string or a byte[]. With no audience, it keeps the one that it has.</summary>
        public void SetProperty(FcOwner owner, string name, object value, Audience? audience = null)
        {
            var raw = Sized<FcProperty>();
            (raw.sort, raw.integer, raw.real) = value switch
            {
                bool flag => (Api.FC_PROPERTY_BOOL, flag ? 1L : 0L, 0.0),
                sbyte or byte or short or ushort or int or uint or long or ulong => (Api.FC_PROPERTY_INT, Convert.ToInt64(value), 0.0),
                float or double => (Api.FC_PROPERTY_REAL, 0L, Convert.ToDouble(value)),
                string => (Api.FC_PROPERTY_TEXT, 0L, 0.0),
                byte[] => (Api.FC_PROPERTY_BYTES, 0L, 0.0),
                _ => throw new ArgumentException("give a bool, a number, a string or a byte[]", nameof(value)),
            };
            var bytes = value as byte[];
            fixed (byte* nameText = Utf8(name), text = Utf8(value as string), data = bytes)
            fixed (ulong* clients = audience?.Clients)
            {
                raw.owner = owner;
                raw.name = nameText;
                raw.text = text;
                raw.bytes = new FcBytes { data = data, length = (nuint)(bytes?.Length ?? 0) };
                if (audience is null) Api.fc_server_set_property(Handle, &raw).Check();
                else Api.fc_server_set_property_for(Handle, &raw, audience.Sort, clients, (nuint)audience.Clients.Length).Check();
            }
        }

        /// <summary>Says whether there was one.</summary>
        public bool RemoveProperty(FcOwner owner, string name)
        {
            fixed (byte* text = Utf8(name)) return Api.fc_server_remove_property(Handle, owner, text).Check();
        }

        /// <summary>One property's value, or null.</summary>
        public object? GetProperty(FcOwner owner, string name)
        {
            var raw = Sized<FcProperty>();
            fixed (byte* text = Utf8(name)) return Api.fc_server_property(Handle, owner, text, &raw).Check() ? Property.Of(raw).Value : null;
        }

        /// <summary>Those that have an owner and a name. Either may be left out.</summary>
        public Property[] Properties(FcOwner? owner = null, string? name = null) => Property.Of(properties.Fill(Handle, 0,
            (server, _, items, room, count) =>
            {
                var only = owner.GetValueOrDefault();
                fixed (byte* text = Utf8(name)) return Api.fc_server_properties(server, owner is null ? null : &only, text, items, room, count);
            }));

        /// <summary>Makes a change just before a tick is stepped. Clients predict it if that is <c>ScheduleLead</c> ahead.</summary>
        public void Schedule(ulong tick, Scheduled change)
        {
            var raw = change.Raw;
            raw.size = (uint)sizeof(FcScheduled);
            fixed (byte* text = Utf8(change.FieldName))
            {
                raw.field = text;
                Api.fc_server_schedule(Handle, tick, &raw).Check();
            }
        }

        /// <summary>How many ticks after <c>Status.tick</c> to schedule for. Ask once in a tick.</summary>
        public ulong ScheduleLead()
        {
            ulong ticks;
            Api.fc_server_schedule_lead(Handle, &ticks).Check();
            return ticks;
        }

        public FcConditions Conditions()
        {
            var conditions = Sized<FcConditions>();
            Api.fc_server_conditions(Handle, &conditions).Check();
            return conditions;
        }

        /// <summary>The air at a point, with the present wind.</summary>
        public FcAir Air(FcPoint point)
        {
            var air = Sized<FcAir>();
            Api.fc_server_air(Handle, point, &air).Check();
            return air;
        }

        /// <summary>At once, which corrects those who predict it. Scheduling it does not.</summary>
        public void SetTuning(ulong entity, FcTuning tuning) => Api.fc_server_set_tuning(Handle, entity, tuning).Check();

        public void SetAlwaysPredicted(ulong entity, bool isAlways = true) => Api.fc_server_set_always_predicted(Handle, entity, isAlways).Check();

        /// <summary>Adds a kind in mid-match, from the text of a vehicle file.</summary>
        public ushort AddKind(string name, string toml)
        {
            ushort kind;
            fixed (byte* text = Utf8(name), file = Utf8(toml)) Api.fc_server_add_kind(Handle, text, file, &kind).Check();
            return kind;
        }

        public void ChangeKind(ulong entity, ushort kind) => Api.fc_server_change_kind(Handle, entity, kind).Check();
    }
}
