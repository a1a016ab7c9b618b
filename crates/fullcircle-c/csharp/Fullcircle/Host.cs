#nullable enable
using System;
using Fullcircle.Native;
using static Fullcircle.Interop;

namespace Fullcircle
{
    /// <summary>A server with all that its file asks for: tokens, bans, metrics, admin, saves, a rotation and Agones.</summary>
    public sealed unsafe class Host : IDisposable
    {
        public FcHost Handle { get; }

        /// <summary>For the game's rules. It ends with the host, which ticks it and carries its packets.</summary>
        public Server Server { get; }

        /// <summary>Every match has the kinds of <c>kinds</c>, and the file can name the levels of <c>levels</c>.</summary>
        public Host(string file, string game, Setting? kinds = null, Setting[]? levels = null, FcHostConfig config = default)
        {
            FcHost handle;
            FcServer server;
            var handles = Array.ConvertAll(levels ?? Array.Empty<Setting>(), level => level.Handle);
            fixed (byte* fileText = Utf8(file), gameText = Utf8(game))
            fixed (FcSetting* first = handles)
            {
                config.size = (uint)sizeof(FcHostConfig);
                config.file = fileText;
                config.game = gameText;
                config.kinds = kinds?.Handle ?? config.kinds;
                config.levels = first;
                config.level_count = (nuint)handles.Length;
                Api.fc_host_open(&config, &handle).Check();
            }
            Api.fc_host_server(handle, &server).Check();
            (Handle, Server) = (handle, new Server(server));
        }

        public FcHostStatus Status
        {
            get
            {
                var status = Sized<FcHostStatus>();
                Api.fc_host_status(Handle, &status).Check();
                return status;
            }
        }

        public string JoinAddress
        {
            get
            {
                FcName address;
                Api.fc_host_join_address(Handle, &address).Check();
                return address.Text();
            }
        }

        /// <summary>The file's <c>[settings]</c>, as a JSON object.</summary>
        public string Settings
        {
            get
            {
                byte* json;
                Api.fc_host_settings(Handle, &json).Check();
                return Text(json)!;
            }
        }

        /// <summary>The game's own bytes, which each save keeps. They are copied both ways.</summary>
        public byte[] GameData
        {
            get
            {
                FcBytes data;
                Api.fc_host_game_data(Handle, &data).Check();
                return data.ToArray();
            }
            set
            {
                fixed (byte* data = value) Api.fc_host_set_game_data(Handle, data, (nuint)value.Length).Check();
            }
        }

        /// <summary>Blocks until the next tick is due.</summary>
        public void Wait() => Api.fc_host_wait(Handle).Check();

        /// <summary>Sends, receives, and steps one tick if one is due. It says whether it did. Answer the events first.</summary>
        public bool Tick() => Api.fc_host_tick(Handle).Check();

        public ServerEvent? PollEvent() => Server.PollEvent();

        /// <summary>Begins a new match on that level, or on the next of the rotation. Nobody is disconnected.</summary>
        public void ChangeLevel(string? level = null)
        {
            fixed (byte* text = Utf8(level)) Api.fc_host_change_level(Handle, text).Check();
        }

        /// <summary>Has SIGTERM and Ctrl-C set <c>Status.is_stopping</c>. It is for the whole process, so not for an editor.</summary>
        public void StopOnSignals() => Api.fc_host_stop_on_signals(Handle).Check();

        public void Stop() => Api.fc_host_stop(Handle).Check();

        /// <summary>Saves, and tells the players and Agones. It throws if the save fails.</summary>
        public void Close() => Api.fc_host_close(Handle).Check();

        /// <summary>As <c>Close</c>, but it loses any error.</summary>
        public void Dispose() => Api.fc_host_close(Handle);
    }
}
