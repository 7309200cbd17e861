"""Names that belong to the language or the operating system."""

from relocate.core import paths
from relocate.core.snapshot import Snapshot

_HEADERS = frozenset(
    f"{name}.h"
    for name in """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg
    stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar
    wchar wctype aio alloca byteswap cpio dirent dlfcn elf endian err error execinfo fcntl features fnmatch
    fts ftw getopt glob grp iconv ifaddrs langinfo libgen libintl link malloc memory monetary mqueue netdb
    paths poll pthread pty pwd regex resolv sched search semaphore spawn strings syslog tar termios ucontext
    unistd utime utmp wait wordexp conio crtdbg direct intrin io process share tchar windows winsock winsock2
    ws2tcpip cpuid immintrin emmintrin xmmintrin x86intrin arm_neon omp
    """.split()  # noqa: SIM905
)
_LIBRARY = frozenset(
    """
    algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex concepts coroutine
    condition_variable deque exception execution expected filesystem format fstream functional future
    initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map memory mutex
    new numbers numeric optional ostream print queue random ranges ratio regex semaphore set span sstream
    stack stdexcept string string_view thread tuple type_traits typeinfo unordered_map unordered_set utility
    valarray variant vector version
    """.split()  # noqa: SIM905
)
# The standard libraries include these themselves, so no project file need name them to be affected.
_USED_BY_THE_SYSTEM = _LIBRARY | {
    f"{name}.h"
    for name in """
    alloca assert ctype endian errno features float inttypes libintl limits locale math pthread sched signal
    stdarg stddef stdint stdio stdlib string strings time unistd wchar wctype
    """.split()  # noqa: SIM905
}
_DIRECTORIES = frozenset(
    ["sys", "net", "netinet", "arpa", "bits", "linux", "asm", "asm-generic", "mach", "machine"]
)


def is_standard_name(spelling: str) -> bool:
    name = spelling.lower()
    return name in _HEADERS or name in _LIBRARY or (name[:1] == "c" and f"{name[1:]}.h" in _HEADERS)


def is_system_name(spelling: str) -> bool:
    return is_standard_name(spelling) or _in_system_directory(spelling)


def _in_system_directory(spelling: str) -> bool:
    directory, _, rest = spelling.partition("/")
    return (
        directory in _DIRECTORIES
        and "/" not in rest
        and (directory != "net" or rest.startswith(("if", "route", "eth")))
    )


def shadowed_by(snapshot: Snapshot, root: str) -> set[str]:
    """The files that would hide a standard header from the system's own, were `root` on the search path."""
    return {path for name in _USED_BY_THE_SYSTEM if (path := paths.child(root, name)) in snapshot}


def is_copy_of_kernel_header(text: bytes) -> bool:
    """The headers that Linux exports say so in their licence line."""
    return b"Linux-syscall-note" in text[:200]
