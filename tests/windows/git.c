// Stands in for git, which Wine lacks. It fails, and gives its command line as the reason.

#include <stdio.h>
#include <windows.h>

int main(void) {
    fputs(GetCommandLineA(), stderr);
    return 1;
}
