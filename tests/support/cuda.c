#include "tests/support/cuda.h"

#include "backends/system/process.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void cuda_use_stand_in(void)
{
    static bool ready;
    char compiler[1024], include[1024], path[4096];
    const char *root = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : "/usr/local/cuda";
    snprintf(include, sizeof include, "%s/include/cuda.h", root);
    if (access(include, R_OK) || !process_find_program("cc", compiler, sizeof compiler)) {
        print_message("there is no %s\n", include);
        skip();
    }
    if (ready)
        return;
    snprintf(include, sizeof include, "-I%s/include", root);
    const char *line[] = {compiler,
                          "-shared",
                          "-fPIC",
                          "-D_GNU_SOURCE",
                          include,
                          "-I",
                          TEST_SOURCE_DIR,
                          "-Wl,-soname,libcuda.so.1",
                          "-o",
                          scratch_path("libcuda.so.1"),
                          (TEST_SOURCE_DIR "/tests/autotune/measure/cuda_driver/stand_in.c"),
                          NULL};
    Process process;
    assert_true(process_start(&process, &(Command){.arguments = line}, &(Diagnostic){0}));
    if (!process_finish(&process, 100))
        fail_msg("%s", process.text);
    snprintf(path, sizeof path, "%s:%s/lib64", scratch_path(""), root);
    setenv("LD_LIBRARY_PATH", path, 1);
    ready = true;
}
