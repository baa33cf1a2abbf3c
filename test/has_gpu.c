/* Exits with 0 if a CUDA driver starts and finds a device. */
#include <dlfcn.h>
#include <stddef.h>

int main(void) {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned) = NULL;
    if (driver != NULL)
        *(void**)&start = dlsym(driver, "cuInit");
    return start == NULL || start(0) != 0;
}
