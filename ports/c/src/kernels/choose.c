/* Asks the processor, or the system, which kernels will run. */
#include "kernels.h"

#ifdef GA_HAS_AVX2
#include <cpuid.h>

static bool has_avx2(void) {
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return false;
    const unsigned wide_registers_saved = 6;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & wide_registers_saved) == wide_registers_saved && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           (b & bit_AVX2);
}
#endif

#ifdef GA_HAS_DOT_PRODUCT
#if defined(__APPLE__)
int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size);
#elif defined(__linux__)
unsigned long getauxval(unsigned long kind) __attribute__((weak)); /* so that it links without a libc */
#endif

static bool has_dot_product(void) {
#if defined(__ARM_FEATURE_DOTPROD)
    return true;
#elif defined(__APPLE__)
    int present = 0;
    size_t size = sizeof present;
    return sysctlbyname("hw.optional.arm.FEAT_DotProd", &present, &size, NULL, 0) == 0 && present;
#elif defined(__linux__)
    enum { AT_HWCAP = 16, HWCAP_ASIMDDP = 1 << 20 };
    return getauxval && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
#else
    return false;
#endif
}
#endif

const ga_kernels *ga_choose_kernels(gaitauth_kernels wanted) {
    bool any = wanted == GAITAUTH_KERNELS_BEST;
#ifdef GA_HAS_AVX2
    if ((any || wanted == GAITAUTH_KERNELS_AVX2) && has_avx2()) return &ga_avx2_kernels;
#endif
#ifdef GA_HAS_DOT_PRODUCT
    if ((any || wanted == GAITAUTH_KERNELS_DOT_PRODUCT) && has_dot_product()) return &ga_dot_product_kernels;
#endif
#ifdef GA_HAS_NEON
    if (any || wanted == GAITAUTH_KERNELS_NEON) return &ga_neon_kernels;
#endif
#ifdef GA_HAS_WASM_SIMD
    if (any) return &ga_wasm_kernels;
#endif
    return any || wanted == GAITAUTH_KERNELS_PLAIN ? &ga_plain_kernels : NULL;
}
