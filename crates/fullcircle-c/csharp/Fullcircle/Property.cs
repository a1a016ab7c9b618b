#nullable enable
using System;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>What a property can belong to.</summary>
    public static class Owner
    {
        public static FcOwner Match => default;

        public static FcOwner Player(ulong client) => new() { sort = Api.FC_OWNER_PLAYER, id = client };

        public static FcOwner Entity(ulong entity) => new() { sort = Api.FC_OWNER_ENTITY, id = entity };
    }

    /// <summary>Which clients are sent a property.</summary>
    public sealed record Audience(uint Sort, ulong[] Clients)
    {
        public static Audience Everyone => Except();

        /// <summary>The player whose property it is, or whoever sits in the entity or walks as it.</summary>
        public static Audience Owner => new(Api.FC_AUDIENCE_OWNER, Array.Empty<ulong>());

        public static Audience Only(params ulong[] clients) => new(Api.FC_AUDIENCE_ONLY, clients);

        public static Audience Except(params ulong[] clients) => new(Api.FC_AUDIENCE_EXCEPT, clients);
    }

    /// <summary>A copy of a property. Its value is a bool, a long, a double, a string or a byte[], or null if it has gone.</summary>
    public sealed record Property(FcOwner Owner, string Name, object? Value)
    {
        internal static unsafe Property Of(FcProperty raw) => new(raw.owner, Text(raw.name)!, raw.sort switch
        {
            Api.FC_PROPERTY_BOOL => raw.integer != 0,
            Api.FC_PROPERTY_INT => raw.integer,
            Api.FC_PROPERTY_REAL => raw.real,
            Api.FC_PROPERTY_TEXT => Text(raw.text),
            Api.FC_PROPERTY_BYTES => raw.bytes.ToArray(),
            _ => (object?)null,
        });

        internal static Property[] Of(ReadOnlySpan<FcProperty> raw) => Array.ConvertAll(raw.ToArray(), one => Of(one));
    }
}
