# find_package(vmcore) gives the target vmcore::vmcore.
include(CMakeFindDependencyMacro)

# LLVM's package checks the system with the C compiler.
enable_language(C)
find_dependency(LLVM 14 CONFIG HINTS /usr/lib/llvm-14)
find_dependency(fmt)
find_dependency(spdlog)
find_dependency(Threads)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/vmcoreTargets.cmake)
