/* Included in each file of a build with the address sanitizer, whose own search for leaks needs tracing, which the
   sandbox refuses. It keeps the blocks that the program's own code has allocated, and at the exit reports one that is
   left. All is weak, so that there is one of it, and no library's header is included. */
#if !defined __ASSEMBLER__ && defined __linux__
#ifdef __cplusplus
extern "C" {
#endif
#define TRITREE_ONCE __attribute__((weak, no_sanitize("address", "undefined")))
#define TRITREE_SLOTS (1UL << 20)
#define TRITREE_GONE ((const void *)1)
int tritree_hooks(void (*)(const volatile void *, __SIZE_TYPE__), void (*)(const volatile void *))
    __asm__("__sanitizer_install_malloc_and_free_hooks");
__SIZE_TYPE__ tritree_origin(const void *, void **, __SIZE_TYPE__, int *) __asm__("__asan_get_alloc_stack");
int tritree_print(int, const char *, ...) __asm__("dprintf");
int tritree_flush(void *) __asm__("fflush");
extern char tritree_code_start __asm__("__executable_start"), tritree_code_end __asm__("__etext");
__attribute__((weak)) const void *tritree_blocks[TRITREE_SLOTS];
__attribute__((weak)) long tritree_live, tritree_used;
__attribute__((weak)) char tritree_lock, tritree_is_hooked;

/* That of the block, or else the one where it belongs. The lock is then held. */
TRITREE_ONCE const void **tritree_slot(const void *tritree_block) {
    unsigned long tritree_at = ((unsigned long)tritree_block >> 4) % TRITREE_SLOTS;
    while (__atomic_test_and_set(&tritree_lock, __ATOMIC_ACQUIRE)) {}
    while (tritree_blocks[tritree_at] && tritree_blocks[tritree_at] != tritree_block)
        tritree_at = (tritree_at + 1) % TRITREE_SLOTS;
    return &tritree_blocks[tritree_at];
}

TRITREE_ONCE void tritree_untrack(const void *tritree_block) {
    const void **tritree_own = tritree_slot(tritree_block);
    if (*tritree_own) *tritree_own = TRITREE_GONE, tritree_live--;
    __atomic_clear(&tritree_lock, __ATOMIC_RELEASE);
}

TRITREE_ONCE void tritree_on_free(const volatile void *tritree_block) { tritree_untrack((const void *)tritree_block); }

TRITREE_ONCE void tritree_on_allocation(const volatile void *tritree_block, __SIZE_TYPE__ tritree_size) {
    void *tritree_stack[2];
    const void **tritree_own;
    (void)tritree_size;
    if (tritree_used > (long)TRITREE_SLOTS / 4 || tritree_origin((const void *)tritree_block, tritree_stack, 2, 0) < 2) return;
    if ((char *)tritree_stack[1] < &tritree_code_start || (char *)tritree_stack[1] > &tritree_code_end) return;
    tritree_own = tritree_slot((const void *)tritree_block);
    *tritree_own = (const void *)tritree_block, tritree_live++, tritree_used++;
    __atomic_clear(&tritree_lock, __ATOMIC_RELEASE);
}

TRITREE_ONCE __attribute__((constructor)) void tritree_track(void) {
    if (!__atomic_test_and_set(&tritree_is_hooked, __ATOMIC_RELAXED)) tritree_hooks(tritree_on_allocation, tritree_on_free);
}

TRITREE_ONCE __attribute__((destructor(101))) void tritree_report_leak(void) {
    void *tritree_stack[24];
    unsigned long tritree_at = 0, tritree_depth;
    if (!tritree_live) return;
    while (!tritree_blocks[tritree_at] || tritree_blocks[tritree_at] == TRITREE_GONE) tritree_at++;
    tritree_depth = tritree_origin(tritree_blocks[tritree_at], tritree_stack, 24, 0);
    tritree_flush(0);
    tritree_print(2, "==1==ERROR: AddressSanitizer: memory-leak\n");
    for (tritree_at = 1; tritree_at < tritree_depth; tritree_at++)
        tritree_print(2, "#%lu (program+0x%lx)\n", tritree_at, (char *)tritree_stack[tritree_at] - &tritree_code_start);
    __builtin__exit(23);
}
#ifdef __cplusplus
}
#endif
#endif
