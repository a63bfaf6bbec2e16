// hold FILE read|none: keeps FILE open as a word processor does, until the standard input ends.
// Others may read it, or do nothing with it. Whatever arrives on the standard input is added to the file.

#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **arguments) {
    if (count != 3) return 2;
    DWORD sharing = strcmp(arguments[2], "read") == 0 ? FILE_SHARE_READ : 0;
    HANDLE file = CreateFileA(arguments[1], GENERIC_READ | GENERIC_WRITE, sharing, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) return 1;
    puts("held");
    fflush(stdout);
    SetFilePointer(file, 0, NULL, FILE_END);
    char line[256];
    DWORD written;
    while (fgets(line, sizeof line, stdin)) WriteFile(file, line, strlen(line), &written, NULL);
    return !CloseHandle(file);
}
