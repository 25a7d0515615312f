#undef assert

#ifdef NDEBUG
#define assert(test) ((void)0)
#else
__attribute__((noreturn)) void __assert_failed(const char *message);
#define __assert_text(line) #line
#define __assert_line(line) __assert_text(line)
#define assert(test) \
  ((test) ? (void)0 : __assert_failed(__FILE__ ":" __assert_line(__LINE__) ": assertion failed: " #test "\n"))
#endif

#if __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
