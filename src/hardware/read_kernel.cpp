#include "hardware/read_kernel.h"

// The loops are assembly so that they run alike at every optimisation level and no compiler drops a load.
// Each walks four quarters of the block at once: one stream alone leaves a core's prefetchers short of work.
namespace rigbench::hardware {

#if defined(__x86_64__)

// Loads `width` bytes from each quarter in a step.
#define RIGBENCH_READ_LOOP(load, vector, width, last)                                                   \
  asm volatile("1:\n" load " (%[at]), %%" vector "0\n" load " (%[at],%[quarter]), %%" vector "1\n" load \
               " (%[at],%[quarter],2), %%" vector "2\n" load " (%[at],%[three]), %%" vector             \
               "3\n"                                                                                    \
               "add $" width                                                                            \
               ", %[at]\n"                                                                              \
               "cmp %[end], %[at]\n"                                                                    \
               "jb 1b\n" last                                                                           \
               : [at] "+&r"(block)                                                                      \
               : [quarter] "r"(quarter), [three] "r"(3 * quarter), [end] "r"(block + quarter)           \
               : "xmm0", "xmm1", "xmm2", "xmm3", "cc", "memory")

void read_block(const char* block, std::size_t bytes) {
  const std::size_t quarter = bytes / 4;
  if (__builtin_cpu_supports("avx512f")) {
    RIGBENCH_READ_LOOP("vmovaps", "zmm", "64", "vzeroupper");
  } else if (__builtin_cpu_supports("avx")) {
    RIGBENCH_READ_LOOP("vmovaps", "ymm", "32", "vzeroupper");
  } else {
    RIGBENCH_READ_LOOP("movaps", "xmm", "16", "");
  }
}

#elif defined(__aarch64__)

void read_block(const char* block, std::size_t bytes) {
  const std::size_t quarter = bytes / 4;
  asm volatile(
      "1:\n"
      "ldr q0, [%[at]]\n"
      "ldr q1, [%[at], %[quarter]]\n"
      "ldr q2, [%[at], %[two]]\n"
      "ldr q3, [%[at], %[three]]\n"
      "add %[at], %[at], #16\n"
      "cmp %[at], %[end]\n"
      "b.lo 1b\n"
      : [at] "+&r"(block)
      : [quarter] "r"(quarter), [two] "r"(2 * quarter), [three] "r"(3 * quarter), [end] "r"(block + quarter)
      : "v0", "v1", "v2", "v3", "cc", "memory");
}

#else

// A load from each cache line brings in the whole line.
void read_block(const char* block, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64) static_cast<void>(*static_cast<const volatile char*>(block + at));
}

#endif

}  // namespace rigbench::hardware
