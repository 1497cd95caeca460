# How MSVC and its libraries differ from clang with MinGW's headers and libc++.
# "System" is those headers. They are read as MinGW would read them; all other code sees what MSVC shows it.
# Lists of names are separated by spaces.

version: "19.40.33811"

architectures:
  x64:
    triple: x86_64
    processor: AMD64
    absent: __asm _asm _rdtsc _rdtscp _CountLeadingZeros _CountLeadingZeros64 _CountOneBits _CountOneBits64
    vector-headers: &x86 "[!l]*intrin*.h"
  x86:
    triple: i686
    processor: X86
    absent: >-
      _rdtsc _rdtscp _BitScanForward64 _BitScanReverse64 __popcnt64 __lzcnt64 _umul128 _mul128 __umulh __mulh _udiv128
      __shiftleft128 __shiftright128 _addcarry_u64 _subborrow_u64 _InterlockedIncrement64 _InterlockedDecrement64
      _InterlockedExchange64 _InterlockedExchangeAdd64 _InterlockedAnd64 _InterlockedOr64 _InterlockedXor64
      _InterlockedCompareExchange128 _mm_popcnt_u64 _mm_crc32_u64 _mm_cvtsi128_si64 _mm_cvtsi64_si128 _mm_extract_epi64
      _tzcnt_u64 _lzcnt_u64 _pdep_u64 _pext_u64 _div128 _bittest64 _bextr_u64 _bzhi_u64 _blsr_u64 _andn_u64
      _mm_insert_epi64 _mm_cvtsd_si64 _mm_cvtsi64_sd _mm_cvtsi64_ss _mm_cvtss_si64 _mm_cvttsd_si64 __readgsqword
    vector-headers: *x86
  arm64:
    triple: aarch64
    processor: ARM64
    absent: >-
      _rdtsc __rdtsc __rdtscp __cpuid __cpuidex _xgetbv _umul128 _mul128 _udiv128 __lzcnt __lzcnt16 __lzcnt64 _mm_pause
      _mm_popcnt_u32 _mm_popcnt_u64 _tzcnt_u32 _tzcnt_u64 _lzcnt_u32 _lzcnt_u64 _pdep_u64 _pext_u64 __asm _asm
      __shiftleft128 __shiftright128 _addcarry_u32 _addcarry_u64 _subborrow_u64 _div128 __emul
      __emulu __movsb __stosb __readgsqword __faststorefence
    undefined: __AVX__ __AVX2__ __AVX512F__ __AVX512CD__ __AVX512BW__ __AVX512DQ__ __AVX512VL__  # `/arch` is ignored
    vector-headers: arm_neon.h arm_vector_types.h
    missing-headers: >-
      mmintrin.h xmmintrin.h emmintrin.h pmmintrin.h tmmintrin.h smmintrin.h nmmintrin.h wmmintrin.h immintrin.h

# Predefined by clang and not by MSVC. So is every macro that clang predefines for MinGW alone.
gnu-macros: >-
  __clang* __llvm__ __VERSION__ __GCC_* __x86_64* __amd64* __i386* __aarch64__ __AARCH64EL__ __ARM_* __MMX__ __SSE*
  __FXSR__ __SIZEOF_* __BYTE_ORDER__ __ORDER_*_ENDIAN__ __LITTLE_ENDIAN__ __ILP32__ _ILP32 __PIC__ __pic__ __NO_INLINE__
  __ATOMIC_* __FLT16_* __k8* __BIGGEST_ALIGNMENT__ __FINITE_MATH_ONLY__ __PRAGMA_REDEFINE_EXTNAME __USER_LABEL_PREFIX__
  __DEPRECATED

# Built into clang's preprocessor. A project may define its own, as 0.
gnu-operators: __has_builtin __has_attribute __has_feature __has_extension __has_warning __has_declspec_attribute

# Defined for all code.
defined:
  EIGEN_DONT_VECTORIZE: "1"  # Eigen's vector code takes long to compile

# Given by a package of this machine, and not by the same package on Windows.
undefined: GTEST_HAS_PTHREAD

# Defined in system headers alone.
system-macros:
  __MSVCRT_VERSION__: "0xE00"
  _SSIZE_T_DEFINED: "1"
  ssize_t: __PTRDIFF_TYPE__
  _PID_T_: "1"
  _pid_t: int
  pid_t: int
  PATH_MAX: "260"
  __MINGW64_VERSION_MAJOR: "13"
  _LIBCPP_VERSION: "220108"

# Settings that libc++ expects from its own build.
libcxx-settings: >-
  ABI_VERSION=1 ABI_NAMESPACE=__1 ABI_FORCE_ITANIUM=1 ABI_FORCE_MICROSOFT=0 HAS_THREADS=1 HAS_MONOTONIC_CLOCK=1
  HAS_TERMINAL=1 HAS_FILESYSTEM=1 HAS_RANDOM_DEVICE=1 HAS_LOCALIZATION=1 HAS_UNICODE=1 HAS_WIDE_CHARACTERS=1
  HAS_MUSL_LIBC=0 HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0 DISABLE_VISIBILITY_ANNOTATIONS=1 PSTL_BACKEND_SERIAL=1
  HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE
  ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION=1 ENABLE_CXX20_REMOVED_TYPE_TRAITS=1 DISABLE_DEPRECATION_WARNINGS=1
  ABI_USE_WRAP_ITER_IN_STD_ARRAY=1 ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW=1 NO_ABI_TAG=1

# Changes to libc++'s headers.
libcxx-edits:
  # MSVC has no namespace inside `std`, so code for it may declare `std::string` by itself.
  - headers: __config
    pattern: 'inline namespace _LIBCPP_ABI_NAMESPACE'
    replacement: extern "C++"
  # MSVC has traits for a character of any type.
  - headers: __string/char_traits.h
    pattern: '(?m)^struct char_traits;'
    replacement: >-
      struct char_traits { using char_type = _CharT; using int_type = long; using pos_type = streampos;
      using off_type = streamoff; using state_type = mbstate_t; static void assign(_CharT&, const _CharT&);
      static bool eq(_CharT, _CharT), lt(_CharT, _CharT), eq_int_type(int_type, int_type);
      static int compare(const _CharT*, const _CharT*, size_t); static size_t length(const _CharT*);
      static const _CharT* find(const _CharT*, size_t, const _CharT&); static _CharT to_char_type(int_type);
      static _CharT *move(_CharT*, const _CharT*, size_t), *copy(_CharT*, const _CharT*, size_t);
      static _CharT* assign(_CharT*, size_t, _CharT); static int_type to_int_type(_CharT), not_eof(int_type), eof(); };
  # MSVC warns of a conversion in `emplace_back` or `make_unique`. After a line marker, a header is not the system's.
  - headers: __memory/construct_at.h __memory/allocator.h __memory/unique_ptr.h __utility/pair.h
    pattern: '#  pragma GCC system_header'
    replacement: '# 1 "forwarding"'
  # With MSVC, moving one of these containers may throw, so a `vector` copies them instead.
  - headers: map set unordered_map unordered_set
    pattern: '\b(\w+)\(\1&& \w+\)(?= = default)'
    replacement: '\g<0> noexcept(false)'
  - headers: list deque
    pattern: '(?<=&& __c\))\s+(?:noexcept|_NOEXCEPT_)\(\s*is_nothrow_move_constructible<\w+>::value\)'
    replacement: ""

# The members of the vector types, by a regular expression for their names. The first member takes an initializer.
vector-members:
  __m64: >-
    unsigned long long m64_u64; float m64_f32[2]; char m64_i8[8]; short m64_i16[4]; int m64_i32[2]; long long m64_i64;
    unsigned char m64_u8[8]; unsigned short m64_u16[4]; unsigned m64_u32[2];
  __m128: >-
    float m128_f32[4]; unsigned long long m128_u64[2]; char m128_i8[16]; short m128_i16[8]; int m128_i32[4];
    long long m128_i64[2]; unsigned char m128_u8[16]; unsigned short m128_u16[8]; unsigned m128_u32[4];
  __m256: float m256_f32[8];
  __m512: float m512_f32[16];
  __m128d: double m128d_f64[2];
  __m256d: double m256d_f64[4];
  __m512d: double m512d_f64[8];
  __m128(i|b?h): >-
    char m128i_i8[16]; short m128i_i16[8]; int m128i_i32[4]; long long m128i_i64[2]; unsigned char m128i_u8[16];
    unsigned short m128i_u16[8]; unsigned m128i_u32[4]; unsigned long long m128i_u64[2];
  __m256(i|b?h): >-
    char m256i_i8[32]; short m256i_i16[16]; int m256i_i32[8]; long long m256i_i64[4]; unsigned char m256i_u8[32];
    unsigned short m256i_u16[16]; unsigned m256i_u32[8]; unsigned long long m256i_u64[4];
  __m512(i|b?h): >-
    char m512i_i8[64]; short m512i_i16[32]; int m512i_i32[16]; long long m512i_i64[8]; unsigned char m512i_u8[64];
    unsigned short m512i_u16[32]; unsigned m512i_u32[16]; unsigned long long m512i_u64[8];
  "[a-z]+(8x8|16x4|32x2|64x1)_t": >-
    unsigned long long n64_u64[1]; unsigned n64_u32[2]; unsigned short n64_u16[4]; unsigned char n64_u8[8];
    long long n64_i64[1]; int n64_i32[2]; short n64_i16[4]; char n64_i8[8]; float n64_f32[2]; double n64_f64[1];
  "[a-z]+(8x16|16x8|32x4|64x2)_t": >-
    unsigned long long n128_u64[2]; unsigned n128_u32[4]; unsigned short n128_u16[8]; unsigned char n128_u8[16];
    long long n128_i64[2]; int n128_i32[4]; short n128_i16[8]; char n128_i8[16]; float n128_f32[4]; double n128_f64[2];

# Not defined in system headers, where they would select code for Microsoft's own libraries or for another processor.
msvc-macros: __arm__ _MSC_VER _MSC_FULL_VER _MSC_EXTENSIONS min max small

# Functions and types that MinGW declares and MSVC's C runtime does not.
mingw-names: >-
  strcasecmp strncasecmp strndup mempcpy wmempcpy mode_t useconds_t sigset_t off64_t clockid_t
  mingw_gettimeofday clock_gettime clock_getres clock_settime clock_nanosleep nanosleep mkstemp mkdtemp ftello fseeko
  ftello64 fseeko64 fopen64 lseek64 asprintf vasprintf sincos sincosf sincosl alarm localtime_r gmtime_r
  ctime_r asctime_r

# Macros that MinGW defines and MSVC does not.
mingw-macros: >-
  popen pclose SSIZE_MAX STDIN_FILENO STDOUT_FILENO STDERR_FILENO F_OK R_OK W_OK X_OK O_ACCMODE S_ISDIR S_ISREG S_ISCHR
  S_ISBLK S_ISFIFO S_IFBLK S_IFIFO S_IRWXU S_IRUSR S_IWUSR S_IXUSR S_IRWXG S_IRGRP S_IWGRP S_IXGRP S_IRWXO S_IROTH
  S_IWOTH S_IXOTH CLOCK_REALTIME CLOCK_MONOTONIC CLOCK_PROCESS_CPUTIME_ID CLOCK_THREAD_CPUTIME_ID LONG_LONG_MAX
  LONG_LONG_MIN ULONG_LONG_MAX M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2
  M_SQRT1_2
# Macros of MinGW's that are keywords to MSVC, or that its options define.
keyword-macros: _DLL _MT __forceinline __int8 __int16 __int32 __int64 __unaligned

# Built into clang, or declared where no macro can hide them, and unknown to MSVC. A project may declare its own.
absent: >-
  __int128 __int128_t __uint128_t __float128 _Float16 __fp16 __bf16 __PRETTY_FUNCTION__ __builtin_expect
  __builtin_prefetch __builtin_unreachable __builtin_trap __builtin_clz __builtin_clzl __builtin_clzll __builtin_ctz
  __builtin_ctzl __builtin_ctzll __builtin_ffs __builtin_ffsl __builtin_ffsll __builtin_popcount __builtin_popcountl
  __builtin_popcountll __builtin_parity __builtin_parityl __builtin_parityll __builtin_bswap16 __builtin_bswap32
  __builtin_bswap64 __builtin_add_overflow __builtin_sub_overflow __builtin_mul_overflow __builtin_cpu_supports
  __builtin_return_address __builtin_frame_address __builtin_memcpy __builtin_memset __sync_synchronize
  __sync_fetch_and_add __sync_fetch_and_sub __sync_add_and_fetch __sync_sub_and_fetch __sync_bool_compare_and_swap
  __sync_val_compare_and_swap __sync_lock_test_and_set __atomic_load_n __atomic_store_n __atomic_fetch_add
  __atomic_fetch_sub __atomic_add_fetch __atomic_sub_fetch __atomic_exchange_n __atomic_compare_exchange_n strtok_r
  __atomic_load __atomic_store __atomic_compare_exchange __atomic_fetch_or __atomic_fetch_and __atomic_thread_fence
  __sync_lock_release __builtin_isnan __builtin_isinf __builtin_isfinite __builtin_alloca __builtin_constant_p
  __builtin_types_compatible_p __builtin_choose_expr __builtin_shufflevector __builtin_convertvector __builtin_cpu_init
  __builtin_sqrtf __builtin_fabsf __builtin_inff __builtin_inf __builtin_memmove __builtin_object_size __builtin_debugtrap
  __m128i_u __m256i_u __m512i_u __v4sf __v8sf __v16sf __v2di __v4di __v4si __v8si __v8hi __v16qi

# Keywords of GCC, and what to write in their place.
gnu-keywords:
  __attribute__: a standard attribute such as `[[maybe_unused]]` or `alignas`, or `__declspec`
  __asm__: an intrinsic
  __restrict__: "`__restrict`"
  __inline__: "`inline`"
  __volatile__: "`volatile`"
  __thread: "`thread_local`"
  __alignof__: "`alignof`"
  __attribute: a standard attribute, or `__declspec`
  asm: an intrinsic
  __extension__: nothing in its place
  _Complex: "`std::complex`, or `_Dcomplex` in C"

# Keywords that MSVC's C has only with `/std:c11` or later.
c11-keywords:
  restrict: "`__restrict`"
  _Alignas: "`__declspec(align(N))`"
  _Noreturn: "`__declspec(noreturn)`"
  _Generic: a function for each type

# Lines in which one of those words is no keyword to MSVC.
other-uses:
  restrict: '__declspec\s*\(\s*restrict'
  asm: '\basm\b(?!\s*(?:[({]|_*volatile|goto|inline|\\?$))'

# MSVC declares these only in the header named, which no other header of its libraries includes.
needs-header:
  assert.h: assert
  process.h: getpid _getpid execv execvp
  direct.h: mkdir _mkdir rmdir _rmdir chdir _chdir getcwd _getcwd
  io.h: isatty _isatty access _access dup _dup dup2 _dup2 lseek _lseek _setmode _get_osfhandle

# Headers of the Windows SDK, each with the files that hold its names. The first shows that it was read. `windows.h`
# includes none of the others, or not with `WIN32_LEAN_AND_MEAN`.
sdk-headers:
  windows.h: >-
    minwindef.h windef.h winnt.h minwinbase.h winbase.h winerror.h winuser.h winnls.h winreg.h wincon*.h consoleapi*.h
    fileapi.h handleapi.h heapapi.h memoryapi.h synchapi.h processthreadsapi.h processenv.h libloaderapi.h sysinfoapi.h
    errhandlingapi.h debugapi.h profileapi.h stringapiset.h timezoneapi.h securitybaseapi.h ioapiset.h
  wincrypt.h: wincrypt.h
  shellapi.h: shellapi.h
  mmsystem.h: timeapi.h
  psapi.h: psapi.h
  tlhelp32.h: tlhelp32.h
  dbghelp.h: dbghelp.h psdk_inc/_dbg_common.h
  shlwapi.h: shlwapi.h
  versionhelpers.h: versionhelpers.h
  bcrypt.h: bcrypt.h
  iphlpapi.h: iphlpapi.h
  sddl.h: sddl.h
  userenv.h: userenv.h
  intrin.h: intrin.h

# The parts of `windows.h` whose macros often clash with a project's names.
sdk-macro-headers: >-
  minwindef.h winnt.h winbase.h winerror.h wingdi.h winuser.h fileapi.h processenv.h processthreadsapi.h synchapi.h
  libloaderapi.h rpcndr.h combaseapi.h basetyps.h

# Every version of `windows.h` declares these, and no header of the C runtime does.
basic-sdk-names: BOOL DWORD HANDLE HMODULE LARGE_INTEGER LONG LPCSTR LPCWSTR LPVOID ULONG WINAPI

# Headers that do not compile with MSVC `when` a condition of the preprocessor holds.
wrong-includes:
  - headers: >-
      windef.h minwindef.h winnt.h winbase.h winuser.h winnls.h winreg.h fileapi.h handleapi.h heapapi.h memoryapi.h
      synchapi.h processthreadsapi.h processenv.h libloaderapi.h sysinfoapi.h errhandlingapi.h debugapi.h profileapi.h
      stringapiset.h psapi.h tlhelp32.h shellapi.h dbghelp.h wincrypt.h bcrypt.h versionhelpers.h winioctl.h timeapi.h
      mmsystem.h
    when: "!defined(_WINDOWS_) && !defined(_AMD64_) && !defined(_X86_) && !defined(_ARM64_)"
    code: C1189
    says: needs `windows.h` before it
    help: Include `<windows.h>` first, and keep a formatter from sorting the two.
  - headers: winsock2.h ws2tcpip.h
    when: defined(_MINGW_IP_MREQ1_H) && !defined(_WINSOCK2API_)
    code: C2011
    says: conflicts with `winsock.h`, which `windows.h` has included
    help: Include it before `<windows.h>`, or define `WIN32_LEAN_AND_MEAN`.
  - headers: stdatomic.h
    when: defined(__STDC_NO_ATOMICS__)
    code: C1189
    says: needs `/experimental:c11atomics`
    help: Add that option and `/std:c11`, or use the `Interlocked` functions.

# The headers of the C runtime and of sockets. What musl declares and these lack is POSIX only.
runtime-headers: >-
  assert.h complex.h conio.h corecrt*.h crtdbg.h ctype.h direct.h errno.h fcntl.h fenv.h float.h inttypes.h io.h
  limits.h locale.h malloc.h math.h memory.h process.h search.h setjmp.h share.h signal.h stddef.h stdint.h stdio.h
  stdlib.h string.h time.h uchar.h wchar.h wctype.h _mingw*.h _timeval.h pthread_*.h sec_api/*.h sys/locking.h
  sys/stat.h sys/timeb.h sys/types.h sys/utime.h
socket-headers: >-
  winsock*.h ws2*.h mswsock.h mstcpip.h afunix.h in*addr.h netioapi.h _bsd_types.h psdk_inc/_[fisw]*.h

# A second `#include` of these C headers does nothing, as for all C++ headers but <cassert>.
read-once: >-
  ctype.h errno.h fcntl.h float.h inttypes.h limits.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h
  time.h sys/stat.h sys/types.h windows.h winsock2.h intrin.h immintrin.h

# Text that follows the system's headers of these names.
additions:
  # <math.h> has no include guard, but the C++ library includes it only once: before `_USE_MATH_DEFINES`, perhaps.
  math.h: |
    #ifdef _USE_MATH_DEFINES
    #include <corecrt_math_defines.h>
    #endif
  ? >-
    algorithm array atomic chrono cmath complex cstdlib deque exception fstream functional iomanip iostream istream
    iterator list map memory mutex numeric ostream queue random set sstream stdexcept string thread unordered_map
    unordered_set utility valarray vector
  : |
    #if defined(_USE_MATH_DEFINES) && !defined(__KCHECK_MATH_WAS_READ)
    #include <corecrt_math_defines.h>
    #endif
    #define __KCHECK_MATH_WAS_READ
    #include <crtdbg.h>
  ciso646 iso646.h: |
    #ifdef __KCHECK_NO_OPERATOR_NAMES
    #define and &&
    #define and_eq &=
    #define bitand &
    #define bitor |
    #define compl ~
    #define not !
    #define not_eq !=
    #define or ||
    #define or_eq |=
    #define xor ^
    #define xor_eq ^=
    #endif
  # As text, since projects have headers called `share.h` too.
  io.h wchar.h fstream string: |
    #ifndef _SH_DENYNO
    #define _SH_DENYRW 0x10
    #define _SH_DENYWR 0x20
    #define _SH_DENYRD 0x30
    #define _SH_DENYNO 0x40
    #endif
  intrin.h immintrin.h: |
    #if defined(_M_X64) && !defined(__KCHECK_INTRINSICS)
    #define __KCHECK_INTRINSICS
    #ifdef __cplusplus
    extern "C" {
    #endif
    unsigned __int64 _udiv128(unsigned __int64, unsigned __int64, unsigned __int64, unsigned __int64 *);
    __int64 _div128(__int64, __int64, __int64, __int64 *);
    unsigned _udiv64(unsigned __int64, unsigned, unsigned *);
    int _div64(__int64, int, int *);
    unsigned __lzcnt(unsigned);
    #ifdef __cplusplus
    }
    #endif
    #endif
  sal.h: |
    #define _Scanf_format_string_impl_
    #define _Printf_format_string_impl_
  winerror.h: |
    #ifndef _HRESULT_DEFINED
    #define _HRESULT_DEFINED
    typedef long HRESULT;
    #endif

# Text that follows every system header.
after-each: |
  #if defined(_MSVC_LANG) && !defined(_HAS_CXX17)
  #define _HAS_CXX17 (_MSVC_LANG >= 201703L)
  #define _HAS_CXX20 (_MSVC_LANG >= 202002L)
  #endif
  #if defined(_MINWINDEF_) && !defined(__KCHECK_MIN_MAX)
  #define __KCHECK_MIN_MAX
  #if !defined(NOMINMAX) && !defined(max)
  #define max(a, b) (((a) > (b)) ? (a) : (b))
  #endif
  #if !defined(NOMINMAX) && !defined(min)
  #define min(a, b) (((a) < (b)) ? (a) : (b))
  #endif
  #endif
  #if defined(__RPCNDR_H__) && !defined(__KCHECK_SMALL)
  #define __KCHECK_SMALL
  #define small char
  #endif
  #if defined(__XMMINTRIN_H) && defined(__cplusplus) && !defined(__KCHECK_PREFETCH)
  #define __KCHECK_PREFETCH
  #undef _mm_prefetch
  #define _mm_prefetch __kcheck__mm_prefetch
  extern "C" void _mm_prefetch(char const *, int);
  #endif

# Headers that MinGW lacks, or that behave otherwise with MSVC.
headers:
  # MinGW's `assert(false)` never returns. MSVC's may, so it does not end a function.
  assert.h cassert: |
    #undef assert
    #ifdef NDEBUG
    #define assert(...) ((void)0)
    #else
    #ifdef __cplusplus
    extern "C"
    #endif
    void __kcheck_assert(int);
    #define assert(...) (void)((!!(__VA_ARGS__)) || (__kcheck_assert(__LINE__), 0))
    #endif
    #if !defined(__cplusplus) && !defined(static_assert)
    #define static_assert _Static_assert
    #endif
    #include <stddef.h>
  corecrt_math_defines.h: |
    #pragma once
    #define M_E 2.71828182845904523536
    #define M_LOG2E 1.44269504088896340736
    #define M_LOG10E 0.434294481903251827651
    #define M_LN2 0.693147180559945309417
    #define M_LN10 2.30258509299404568402
    #define M_PI 3.14159265358979323846
    #define M_PI_2 1.57079632679489661923
    #define M_PI_4 0.785398163397448309616
    #define M_1_PI 0.318309886183790671538
    #define M_2_PI 0.636619772367581343076
    #define M_2_SQRTPI 1.12837916709551257390
    #define M_SQRT2 1.41421356237309504880
    #define M_SQRT1_2 0.707106781186547524401
  intrin0.h: "#include <intrin.h>"
  arm64_neon.h: "#include <arm_neon.h>"
  vcruntime.h: "#include <corecrt.h>"
  corecrt_io.h: "#include <io.h>"
  corecrt_math.h: "#include <math.h>"
  omp.h: |
    #pragma once
    #ifdef __cplusplus
    extern "C" {
    #endif
    typedef void *omp_lock_t;
    typedef void *omp_nest_lock_t;
    void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int);
    int omp_get_num_threads(void), omp_get_max_threads(void), omp_get_thread_num(void), omp_get_num_procs(void);
    int omp_in_parallel(void), omp_get_dynamic(void), omp_get_nested(void);
    void omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *);
    void omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
    void omp_init_nest_lock(omp_nest_lock_t *), omp_destroy_nest_lock(omp_nest_lock_t *);
    void omp_set_nest_lock(omp_nest_lock_t *), omp_unset_nest_lock(omp_nest_lock_t *);
    int omp_test_lock(omp_lock_t *), omp_test_nest_lock(omp_nest_lock_t *);
    double omp_get_wtime(void), omp_get_wtick(void);
    #ifdef __cplusplus
    }
    #endif
  ppl.h: |
    #pragma once
    namespace Concurrency {
    template <class Index, class... Rest> void parallel_for(Index, Index, const Rest &...);
    template <class Iterator, class... Rest> void parallel_for_each(Iterator, Iterator, const Rest &...);
    template <class... Functions> void parallel_invoke(const Functions &...);
    template <class Iterator, class... Rest> void parallel_sort(Iterator, Iterator, const Rest &...);
    }
    namespace concurrency = Concurrency;
  # Events are not checked: their arguments are dropped.
  winmeta.h: |
    #define WINEVENT_LEVEL_LOG_ALWAYS 0
    #define WINEVENT_LEVEL_CRITICAL 1
    #define WINEVENT_LEVEL_ERROR 2
    #define WINEVENT_LEVEL_WARNING 3
    #define WINEVENT_LEVEL_INFO 4
    #define WINEVENT_LEVEL_VERBOSE 5
  traceloggingprovider.h: |
    #pragma once
    #include <windows.h>
    #include <evntprov.h>
    typedef struct _tlgProvider_t const *TraceLoggingHProvider;
    void __kcheck_trace(TraceLoggingHProvider);
    #define TRACELOGGING_DECLARE_PROVIDER(handle) extern TraceLoggingHProvider const handle
    #define TRACELOGGING_DEFINE_PROVIDER(handle, ...) extern TraceLoggingHProvider const handle = 0
    #define TraceLoggingWrite(handle, ...) __kcheck_trace(handle)
    HRESULT TraceLoggingRegister(TraceLoggingHProvider);
    HRESULT TraceLoggingRegisterEx(TraceLoggingHProvider, PENABLECALLBACK, void *);
    void TraceLoggingUnregister(TraceLoggingHProvider);
    BOOLEAN TraceLoggingProviderEnabled(TraceLoggingHProvider, UCHAR, ULONGLONG);
