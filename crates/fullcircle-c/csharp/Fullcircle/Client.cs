#nullable enable
using System;
using System.Collections.Generic;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>One player's connection. Each span that it gives lasts until the next of its sort.</summary>
    public sealed unsafe class Client : ViewSource, IDisposable
    {
        private readonly Dictionary<string, byte[]> controlNames = new();
        private FcInput input;
        private FcSeat inputsSeat;

        public Client(double now, string? name = null, string? vehicle = null, string? token = null, FcClientConfig config = default)
        {
            FcClient handle;
            fixed (byte* nameText = Utf8(name), vehicleText = Utf8(vehicle), tokenText = Utf8(token))
            {
                config.size = (uint)sizeof(FcClientConfig);
                config.name = nameText;
                config.vehicle = vehicleText;
                config.token = tokenText;
                Api.fc_client_create(&config, now, &handle).Check();
            }
            Handle = handle;
        }

        public FcClientStatus Status
        {
            get
            {
                var status = Sized<FcClientStatus>();
                Api.fc_client_status(Handle, &status).Check();
                return status;
            }
        }

        /// <summary>It holds until it is set again, or the seat changes. With no seat, this does nothing.</summary>
        public void SetControl(string name, float value)
        {
            ReleaseIfReseated();
            if (!controlNames.TryGetValue(name, out var bytes)) controlNames[name] = bytes = Utf8(name)!;
            fixed (byte* text = bytes)
            fixed (FcInput* held = &input) Api.fc_client_set_control(Handle, text, value, held).Check();
        }

        /// <summary>As <c>SetControl("steer", steer)</c>, and in 16 bits if the vehicle takes them.</summary>
        public void SetSteering(float steer)
        {
            ReleaseIfReseated();
            fixed (FcInput* held = &input) Api.fc_client_set_steering(Handle, steer, held).Check();
        }

        // Another seat gives the same axes other meanings.
        private void ReleaseIfReseated()
        {
            var seat = Status.seat;
            if ((seat.entity, seat.index) != (inputsSeat.entity, inputsSeat.index)) (input, inputsSeat) = (default, seat);
        }

        /// <summary>Predicts each tick that is due, and moves the view to <c>now</c>.</summary>
        public void Update(double now)
        {
            ReleaseIfReseated();
            Api.fc_client_update(Handle, now, input).Check();
        }

        /// <summary>For tools: its own entity at a recent tick.</summary>
        public FcEntity? Predicted(ulong tick)
        {
            var entity = Sized<FcEntity>();
            return Api.fc_client_predicted(Handle, tick, &entity).Check() ? entity : null;
        }

        /// <summary>Asks for a seat or a joint. The answer's event has the number that this returns.</summary>
        public ulong Request(FcRequest request)
        {
            ulong id;
            Api.fc_client_request(Handle, &request, &id).Check();
            return id;
        }

        public void Send(ReadOnlySpan<byte> message)
        {
            fixed (byte* data = message) Api.fc_client_send(Handle, data, (nuint)message.Length).Check();
        }

        /// <summary>Quits, which frees the player's seat at once, unless <c>keepsSeat</c>. Pump its socket once more.</summary>
        public void Disconnect(string reason, bool keepsSeat = false)
        {
            fixed (byte* text = Utf8(reason))
                (keepsSeat ? Api.fc_client_disconnect_keeping_seat(Handle, text) : Api.fc_client_disconnect(Handle, text)).Check();
        }

        public void Dispose() => Api.fc_client_destroy(Handle);
    }
}

// Records need this, and Unity's class library lacks it.
#if !NET5_0_OR_GREATER
namespace System.Runtime.CompilerServices
{
    internal static class IsExternalInit { }
}
#endif
