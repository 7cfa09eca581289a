// Preloaded into a process, it writes how many bytes of glibc's heap are in use, five times a second.
// The file is named by the process id, in the folder that THRONG_HEAP_FOLDER names.

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *report(void *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", (const char *)folder, getpid());
    FILE *file = fopen(path, "w");
    while (file) {
        struct mallinfo2 heap = mallinfo2();
        rewind(file);
        fprintf(file, "%20zu\n", heap.uordblks + heap.hblkhd);
        fflush(file);
        usleep(200000);
    }
    return NULL;
}

__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    char *folder = getenv("THRONG_HEAP_FOLDER");
    if (folder) {
        pthread_create(&thread, NULL, report, folder);
    }
}
