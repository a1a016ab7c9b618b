/* Rust's standard library imports ProcessPrng from this DLL, which Wine 8 lacks. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
    return length <= MAXDWORD && SystemFunction036(bytes, (ULONG)length);
}
