#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;
using Fullcircle.Native;

namespace Fullcircle
{
    /// <summary>An error of the library. Nothing was changed.</summary>
    public sealed class FullcircleException : Exception
    {
        public FcResult Code { get; }

        internal FullcircleException(FcResult code, string? message) : base(message) => Code = code;
    }

    public static unsafe class Interop
    {
        /// <summary>Throws for an error. Otherwise it says whether there was anything to give or to do.</summary>
        public static bool Check(this FcResult result) =>
            result >= FcResult.FcOk ? result == FcResult.FcOk : throw new FullcircleException(result, Text(Api.fc_last_error()));

        /// <summary>Text as the library takes it, to pin with <c>fixed</c>.</summary>
        public static byte[]? Utf8(string? text) => text is null ? null : Encoding.UTF8.GetBytes(text + '\0');

        public static string? Text(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

        public static string Text(this FcName name) => Text((byte*)&name)!;

        public static byte[] ToArray(this FcBytes bytes) => new ReadOnlySpan<byte>(bytes.data, (int)bytes.length).ToArray();

        /// <summary>A struct with its <c>size</c> set.</summary>
        public static T Sized<T>() where T : unmanaged
        {
            T value = default;
            *(uint*)&value = (uint)sizeof(T);
            return value;
        }
    }

    /// <summary>Room for a list that grows as needed, so that a frame allocates nothing.</summary>
    internal sealed unsafe class Buffer<T> where T : unmanaged
    {
        public delegate FcResult Lister<in TFrom>(TFrom from, ulong detail, T* items, nuint capacity, nuint* count);

        private T[] items = new T[4];

        public ReadOnlySpan<T> Fill<TFrom>(TFrom from, ulong detail, Lister<TFrom> list)
        {
            while (true)
            {
                nuint count;
                items[0] = Interop.Sized<T>();
                fixed (T* first = items) list(from, detail, first, (nuint)items.Length, &count).Check();
                if ((int)count <= items.Length) return items.AsSpan(0, (int)count);
                items = new T[2 * (int)count];
            }
        }
    }
}
