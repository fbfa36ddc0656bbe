/* Makes a Linux process's stopwatch count its own CPU time, for benchmarks on a busy machine.

     cc -shared -fPIC -o cpu_clock.so benchmarks/cpu_clock.c
     LD_PRELOAD=./cpu_clock.so python benchmarks/tsp.py race
*/
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    return syscall(SYS_clock_gettime, clock == CLOCK_MONOTONIC ? CLOCK_PROCESS_CPUTIME_ID : clock, now);
}
