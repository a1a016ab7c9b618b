#nullable enable
using System;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>A recording that is being watched. Draw it as you would a client.</summary>
    public sealed unsafe class Playback : ViewSource, IDisposable
    {
        private readonly Buffer<ulong> keyframes = new();

        public FcPlayback PlaybackHandle { get; }

        /// <summary>The file is kept open, and read as it plays.</summary>
        public Playback(string path, FcPlaybackConfig config = default) : this(Open(path, default, config)) { }

        public Playback(ReadOnlySpan<byte> recording, FcPlaybackConfig config = default) : this(Open(null, recording, config)) { }

        private Playback(FcPlayback playback)
        {
            FcClient client;
            Api.fc_playback_client(playback, &client).Check();
            (PlaybackHandle, Handle) = (playback, client);
        }

        private static FcPlayback Open(string? path, ReadOnlySpan<byte> recording, FcPlaybackConfig config)
        {
            FcPlayback handle;
            fixed (byte* text = Utf8(path))
            fixed (byte* data = recording)
            {
                config.size = (uint)sizeof(FcPlaybackConfig);
                config.path = text;
                config.bytes = new FcBytes { data = data, length = (nuint)recording.Length };
                Api.fc_playback_open(&config, &handle).Check();
            }
            return handle;
        }

        public FcPlaybackStatus Status
        {
            get
            {
                var status = Sized<FcPlaybackStatus>();
                Api.fc_playback_status(PlaybackHandle, &status).Check();
                return status;
            }
        }

        /// <summary>Call it in every frame, even while it is paused.</summary>
        public void Update(double now) => Api.fc_playback_update(PlaybackHandle, now).Check();

        public void SetPaused(bool isPaused) => Api.fc_playback_set_paused(PlaybackHandle, isPaused).Check();

        /// <summary>From 0 to 64 times real time.</summary>
        public void SetSpeed(double speed) => Api.fc_playback_set_speed(PlaybackHandle, speed).Check();

        public void Seek(ulong tick) => Api.fc_playback_seek(PlaybackHandle, tick).Check();

        /// <summary>Chooses the entity that <c>Own</c> gives, or with 0, none.</summary>
        public void Follow(ulong entity) => Api.fc_playback_follow(PlaybackHandle, entity).Check();

        /// <summary>The ticks that a seek reaches without stepping.</summary>
        public ReadOnlySpan<ulong> Keyframes() => keyframes.Fill(PlaybackHandle, 0,
            static (playback, _, items, room, count) => Api.fc_playback_keyframes(playback, items, room, count));

        public string? PlayerName(ulong client)
        {
            FcName name;
            return Api.fc_playback_player_name(PlaybackHandle, client, &name).Check() ? name.Text() : null;
        }

        /// <summary>One entity's run. It steps all those ticks, and then goes back to where it was.</summary>
        public Ghost TakeGhost(ulong entity, ulong firstTick, ulong lastTick)
        {
            FcGhost ghost;
            Api.fc_playback_ghost(PlaybackHandle, entity, firstTick, lastTick, &ghost).Check();
            return new Ghost(ghost);
        }

        public void Dispose() => Api.fc_playback_close(PlaybackHandle);
    }

    /// <summary>One entity's run, such as a lap, to draw beside another match.</summary>
    public sealed unsafe class Ghost : IDisposable
    {
        private readonly Buffer<FcWheel> wheels = new();

        public FcGhost Handle { get; }

        /// <summary>An empty one, whose time counts from a tick.</summary>
        public Ghost(ulong entity, ulong startTick)
        {
            FcGhost handle;
            Api.fc_ghost_create(entity, startTick, &handle).Check();
            Handle = handle;
        }

        /// <summary>Takes over a handle.</summary>
        public Ghost(FcGhost handle) => Handle = handle;

        public static Ghost Load(ReadOnlySpan<byte> bytes)
        {
            FcGhost handle;
            fixed (byte* data = bytes) Api.fc_ghost_load(new FcBytes { data = data, length = (nuint)bytes.Length }, &handle).Check();
            return new Ghost(handle);
        }

        public byte[] Save()
        {
            FcBytes bytes;
            Api.fc_ghost_save(Handle, &bytes).Check();
            return bytes.ToArray();
        }

        /// <summary>Call it after each tick.</summary>
        public void Capture(Server server) => Api.fc_ghost_capture_server(Handle, server.Handle).Check();

        /// <summary>Call it after each update.</summary>
        public void Capture(ViewSource source) => Api.fc_ghost_capture_view(Handle, source.Handle).Check();

        public FcGhostInfo Info
        {
            get
            {
                var info = Sized<FcGhostInfo>();
                Api.fc_ghost_info(Handle, &info).Check();
                return info;
            }
        }

        /// <summary>The ghost so many seconds after its start, to draw in that source's match.</summary>
        public FcEntity Entity(ViewSource source, double seconds)
        {
            var entity = Sized<FcEntity>();
            Api.fc_ghost_entity(Handle, source.Handle, seconds, &entity).Check();
            return entity;
        }

        public FcSignals Signals(ViewSource source, double seconds)
        {
            var signals = Sized<FcSignals>();
            Api.fc_ghost_signals(Handle, source.Handle, seconds, &signals).Check();
            return signals;
        }

        public ReadOnlySpan<FcWheel> Wheels(ViewSource source, double seconds) => wheels.Fill((Handle, source.Handle, seconds), 0,
            static (at, _, items, room, count) => Api.fc_ghost_wheels(at.Item1, at.Item2, at.Item3, items, room, count));

        public void Dispose() => Api.fc_ghost_destroy(Handle);
    }
}
