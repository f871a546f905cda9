#include <fmt/format.h>

#include "libanalysis/names/names.h"
#include "libanalysis/passes/rules.h"
#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

const Preset kPresets[] = {
    {"system", "the C and C++ runtime libraries, and the loader", R"(
hide libc.so,libc-[0-9]*,libm.so,libm-[0-9]*,libmvec.so,libpthread*,libdl.so,libdl-[0-9]*,librt.so,librt-[0-9]*
hide libresolv*,libnss_*,libutil.so,libgcc_s.so,libatomic.so,libgomp.so,libunwind*,libc.musl-*
hide libstdc++.so,libc++.so,libc++abi.so,[vdso],[vsyscall],linux-vdso.so,vgpreload_*
hide libsystem_*.dylib,libSystem.*,libc++.*.dylib,libc++abi.dylib
# For profiles without objects, such as cachegrind's and folded stacks.
hide-file glibc-[0-9]*/*
hide-file ./*/../sysdeps/*
hide-file ./malloc/./malloc/*
hide-function ^(malloc|calloc|realloc|free|memcpy|memmove|memset|memcmp|strlen|strcmp)$
hide-function ^(__libc_|__GI_|_IO_|_int_(malloc|free|realloc)|__(mem|str|stp|wcs|wmem|rawmem)\w+_(sse|ssse|avx|evex|erms))
preset loader
)"},
    {"cxx-std", "the C++ standard library, with its templates in your own code", R"(
hide libstdc++.so,libc++.so,libc++abi.so
# A template's name begins with its return type, which may itself be from the library.
hide-function ^((([\w:*&]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<[^<>]*>)*>)*>)*>)*>)*>)*>)*>)+|decltype ?\(.*\)) )*(std|__gnu_cxx|__cxxabiv1)::([\w:~]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<([^<>]|<[^<>]*>)*>)*>)*>)*>)*>)*>)*>|\[abi:\w+\])*($|[(.@]|operator)
hide-function ^(operator (new|delete)|__cxa_|__gxx_|__dynamic_cast$)
hide-file include/c++/*
hide-file include/*-gnu*/c++/*
)"},
    {"rust", "Rust's standard library, with its generics in your own code", R"(
hide libstd-*
hide-file /rustc/*
hide-file /rust/deps/*
hide-file lib/rustlib/src/*
hide-file library/core/src/*
hide-file library/alloc/src/*
hide-file library/std/src/*
hide-function ^(std|core|alloc|hashbrown|__rustc)::|^__r(ust|dl|g)_|^rust_(begin_unwind|panic|eh_personality)
# Methods of its types and of the built-in ones, unless they belong to a trait of yours.
hide-function ^<[&*]?(mut |const |dyn )?((std|core|alloc|hashbrown)::.*|\w+|[\[(].*) as (std|core|alloc|hashbrown)::
hide-function ^<(std|core|alloc|hashbrown)::[\w:]+(<.*>)?>::
)",
     R"(^<?(core|alloc)::)"},
    {"jvm", "the Java virtual machine and its class library", R"(
hide java,libjvm*,libjava*,libjli*,libjimage*,libverify*,libnio*,libnet.so,libjsvml*
# perf's map of compiled code puts the return type first.
hide-function ^(\S+ )?L?(javax?|jdk|sun|com[./]sun)[./][^ (]*(\(|$)
hide-function ^(Interpreter|InlineCacheBuffer|StubRoutines.*|I2C/C2I adapters.*|[iv]table chunks|[\w ]+[_ ]stub)$
hide-function ^((Deoptimization|UncommonTrap|Exception|Safepoint)Blob|_\w+_Java|resolve_\w+_call|g1_\w+_barrier_slow)$
)",
     R"(^(Interpreter$|JavaCalls::|(\S+ )?L?java[./]))"},
    {"allocators", "malloc and its relatives", R"(
hide libjemalloc*,libtcmalloc*,libmimalloc*,libheaptrack_*,vgpreload_dhat*,vgpreload_massif*
hide-file vg_replace_malloc.c
hide-function ^(prof_(backtrace|alloc_prep|tctx_create)\w*|imalloc\w*|MallocHook::.*|(New|Delete)Hook\(.*|runtime\.(mallocgc\w*|newobject|newarray|makeslice|growslice))$
hide-function ^<?(dhat::|alloc::alloc::)
hide-file malloc/malloc.c
hide-file malloc/arena.c
hide-function ^(__GI_)?(__libc_)?(malloc|calloc|realloc|reallocarray|c?free|memalign|posix_memalign|aligned_alloc|p?valloc)(@|$)
hide-function ^(_int_(malloc|free\w*|realloc|memalign)|malloc_consolidate|sysmalloc\w*|unlink_chunk|tcache_\w+|systrim|_mid_memalign)(\.|$)
hide-function ^(operator (new|delete)|(je|tc|_?mi|_rjem)_|tcmalloc::|__r(ust|dl|g)_(alloc|dealloc|realloc))
)"},
    {"loader", "the dynamic loader and PLT stubs", R"(
hide ld-linux*,ld-[0-9]*,ld-musl-*,ld64.so,ld.so,dyld
hide-function @plt(\.got|\.sec)?$|^\.i?plt|^_dl_|^DYLD-STUB\$\$
hide-file ./elf/./elf/*
)"},
    {"kernel", "the kernel and its modules", R"(
hide-kind kernel
)"},
    {"go-runtime", "Go's runtime", R"(
hide-function ^(runtime[./]|internal/(runtime/|bytealg\.|abi\.|cpu\.|chacha8rand\.))
hide-function ^(aeshashbody|memeqbody|cmpbody|indexbytebody|indexbody|countbody|gcWriteBarrier|gogo|gosave_systemstack_switch|callRet)$
)"},
    {"cpython", "the CPython interpreter, but not extension modules", R"(
hide python,python[0-9],python[0-9].[0-9],python[0-9].[0-9][0-9],python[0-9].[0-9][0-9][dt],libpython[0-9]*
hide-function ^_?Py([A-Z][A-Za-z]*)?_
)"},
    {"emacs", "Emacs Lisp's ways of calling, special forms and anonymous functions",
     fmt::format(R"(
hide-function {}
hide-function ^#<(compiled|lambda|byte-code-function|interpreted-function|unknown)|^F[0-9a-f]+_anonymous_lambda_
)",
                 kEmacsPlumbing)},
    {"guile", "all but Guile's named procedures", R"(
hide-function ^(\(anonymous\)|0x[0-9a-f]+$)
)",
     R"(^\(anonymous\))"},
    {"node", "Node's own modules, and native code", R"(
hide-file node:*
hide-kind native
)",
     R"(^(\(program\)$|node::|v8::))"},
};

}  // namespace

std::span<const Preset> presets() { return kPresets; }

const Preset& preset_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Preset& preset : kPresets) {
    if (preset.name == name) return preset;
    names.emplace_back(preset.name);
  }
  throw Error(fmt::format("there is no preset '{}'; the presets are: {}", name, join(names, ", ")));
}

}  // namespace profkit
